//! Timings as a table for people and as JSON for scripts.

use serde_json::json;

use super::figures::{grouped, milliseconds};
use super::measure::Timing;

pub fn json(timings: &[Timing]) -> String {
    let object = |timing: &Timing| {
        json!({
            "strategy": timing.method.name(),
            "simd": timing.simd.name(),
            "threads": rayon::current_num_threads(),
            "bodies": timing.bodies,
            "frames": timing.frames,
            "frame_ms": timing.frame_ms,
            "frame_p99_ms": timing.frame_p99_ms,
            "broad_ms": timing.broad_ms,
            "narrow_ms": timing.narrow_ms,
            "candidates": timing.candidates,
            "contacts": timing.contacts,
        })
    };
    format!("{:#}\n", timings.iter().map(object).collect::<serde_json::Value>())
}

pub fn table(timings: &[Timing]) -> String {
    let line = |name: &str, cells: [String; 6]| {
        format!("{name:<8}{}\n", cells.map(|cell| format!("{cell:>12}")).concat())
    };
    let headings = ["frame ms", "p99 ms", "broad ms", "narrow ms", "candidates", "contacts"];
    let mut text = line("strategy", headings.map(String::from));
    for timing in timings {
        let Timing { frame_ms, frame_p99_ms, broad_ms, narrow_ms, candidates, contacts, .. } =
            *timing;
        let [frame, p99, broad, narrow] =
            [frame_ms, frame_p99_ms, broad_ms, narrow_ms].map(milliseconds);
        let cells = [frame, p99, broad, narrow, grouped(candidates), grouped(contacts)];
        text += &line(timing.method.name(), cells);
    }
    text
}

/// A one-line description of what ran.
pub fn conditions(timing: &Timing) -> String {
    let (bodies, frames) = (grouped(timing.bodies), grouped(timing.frames));
    let (threads, simd) = (rayon::current_num_threads(), timing.simd);
    format!("bodies: {bodies}, frames: {frames}, threads: {threads}, SIMD: {simd}")
}
