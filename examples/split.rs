//! Splits one reply whole, and then again as it would arrive from a model.
//!
//!     cargo run --example split --no-default-features

use unthink::{Splitter, StreamClassifier};

fn main() {
    let deltas =
        ["<think>Two pints to a quart, ", "four quarts to a gallon.</th", "ink>\n\nEight ", "pints."];

    let reply = deltas.concat();
    let split = unthink::split(&reply);
    println!("{} ({})", split.strategy(), split.confidence());
    println!("  reasoning: {}", split.reasoning());
    println!("  content:   {}", split.content());

    let mut stream = StreamClassifier::new(&Splitter::default());
    for delta in deltas {
        let due = stream.feed(delta);
        println!("{delta:?} gives {:?} and {:?}", due.reasoning, due.content);
    }
    println!("the end gives {:?}", stream.finish().content);
}
