//! Each provider's stream events.

pub(crate) mod anthropic;
pub(crate) mod bedrock;
pub(crate) mod chat;
pub(crate) mod cohere;
pub(crate) mod gemini;
pub(crate) mod interactions;
pub(crate) mod llama_cpp;
pub(crate) mod ollama;
pub(crate) mod responses;
mod responses_made;
mod responses_writer;
pub(crate) mod vercel;
