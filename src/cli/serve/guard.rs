//! What a request may not ask for.

use std::net::IpAddr;

use hyper::header::HOST;
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{Method, StatusCode};
use percent_encoding::percent_decode;

use super::refusal::Refusal;

pub fn check(request: &Parts, is_on_loopback: bool) -> Result<(), Refusal> {
    if request.method == Method::CONNECT {
        return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "it opens no tunnels"));
    }
    if request.uri.authority().is_some() || !request.uri.path().starts_with('/') {
        let advice = "the target must be a path: use it as the API's URL, not as a forward proxy";
        return Err(Refusal::new(StatusCode::BAD_REQUEST, advice));
    }
    if climbs(request.uri.path()) {
        return Err(Refusal::new(StatusCode::BAD_REQUEST, "a path may not have `..` in it"));
    }
    // A page can point its own name at 127.0.0.1, and the upstream, which sees another Host, could not tell.
    if is_on_loopback && !request.headers.get_all(HOST).iter().all(|host| is_local(host.as_bytes())) {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "on loopback the Host must be localhost or a loopback address",
        ));
    }
    Ok(())
}

/// Whether a server could read a step up in the path. Some decode it twice, take `\` for `/`, or cut at `;`.
fn climbs(path: &str) -> bool {
    let once: Vec<u8> = percent_decode(path.as_bytes()).collect();
    let twice: Vec<u8> = percent_decode(&once).collect();
    twice.split(|byte| b"/\\;?#\0".contains(byte)).any(|segment| segment.trim_ascii() == b"..")
}

fn is_local(host: &[u8]) -> bool {
    let Ok(authority) = Authority::try_from(host) else { return false };
    let name = authority.host().trim_end_matches('.').to_ascii_lowercase();
    let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
    let is_loopback = address.is_ok_and(|address| address.to_canonical().is_loopback());
    !host.contains(&b'@') && (is_loopback || name == "localhost" || name.ends_with(".localhost"))
}
