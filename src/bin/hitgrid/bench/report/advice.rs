//! Which method to pick.

use hitgrid::Strategy;

use crate::bench::measure::Timing;
use crate::search::Method;

const AUTO: Method = Method::Detector(Strategy::Auto);
/// Within this factor of the fastest, `auto` is worth keeping, since it adapts to the data.
const AUTO_ALLOWANCE: f64 = 1.15;

pub fn fastest(timings: &[Timing]) -> &Timing {
    timings.iter().min_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms)).expect("a method ran")
}

/// The method to pick, and the reason.
pub fn pick(timings: &[Timing]) -> (Method, String) {
    let best = fastest(timings);
    if let [Timing { method: Method::Points, .. }, strategies @ ..] = timings
        && best.method == Method::Points
        && !strategies.is_empty()
    {
        let next = fastest(strategies);
        let (ratio, name) = (next.frame_ms / best.frame_ms, next.method);
        let reason = format!("It is {ratio:.2} times as fast as {name}, the fastest strategy.");
        return (Method::Points, reason);
    }
    let auto = timings.iter().find(|timing| timing.method == AUTO);
    let Some(auto) = auto.filter(|_| best.method != AUTO) else {
        let rank = if timings.len() == 1 { "the only one" } else { "the fastest of those" };
        return (best.method, format!("It is {rank} that ran."));
    };
    let ratio = auto.frame_ms / best.frame_ms;
    if ratio <= AUTO_ALLOWANCE {
        let (percent, name) = (((ratio - 1.0) * 100.0).ceil(), best.method);
        let reason = format!(
            "It is within {percent}% of {name}, the fastest, and follows the data as it changes."
        );
        (AUTO, reason)
    } else {
        (best.method, format!("It is {ratio:.2} times as fast as auto."))
    }
}
