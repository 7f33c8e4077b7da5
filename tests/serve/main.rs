//! The real proxy, between a client and an upstream on loopback.

#[path = "../streams/client.rs"]
mod client;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod history;
mod http;
mod proxy;
#[path = "../streams/replies.rs"]
mod replies;
mod responses;
mod tls;
mod trust;
mod upstream;
