//! The arithmetic that files of this format were trained with, which gives the same bits on every platform.

use super::super::math;
pub(super) use super::super::math::{LOG_STEP, larger, log_steps, mix};

/// `e` to the power `x`, to about four digits, saturating far from zero.
pub(super) fn exp(x: f32) -> f32 {
    math::exp(x.clamp(-30.0, 30.0))
}

/// A close, increasing stand-in for `ln(1 + count)`.
pub(super) fn log_count(count: usize) -> f32 {
    math::ln(count as f32 + 1.0)
}

/// Leaves small values nearly alone and keeps large ones within `limit` of zero.
pub(super) fn squash(x: f32, limit: f32) -> f32 {
    x * limit / (limit + x.abs())
}

/// Turns scores into probabilities, against one more choice whose score is zero.
/// Returns the probability of that choice.
pub(super) fn softmax_with_none(scores: &mut [f32]) -> f32 {
    let top = scores.iter().fold(0.0_f32, |top, &score| top.max(score));
    let none = exp(-top);
    let mut total = none;
    for score in scores.iter_mut() {
        *score = exp(*score - top);
        total += *score;
    }
    for score in scores {
        *score /= total;
    }
    none / total
}

/// Hashes up to eight bytes, the first lowest.
pub(super) const fn hash_packed(bytes: u64) -> u32 {
    ((bytes ^ bytes >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

/// Hashes the first eight bytes.
#[inline(always)]
pub(super) const fn hash_bytes(bytes: &[u8]) -> u32 {
    let (mut packed, mut at) = (0, 0);
    while at < bytes.len() && at < 8 {
        packed |= (bytes[at] as u64) << (8 * at);
        at += 1;
    }
    hash_packed(packed)
}
