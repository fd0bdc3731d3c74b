//! Which strategy to pick.

use hitgrid::Strategy;

use crate::bench::measure::Timing;

/// Within this factor of the fastest, `auto` is worth keeping, since it follows the data.
const AUTO_ALLOWANCE: f64 = 1.15;

pub fn fastest(timings: &[Timing]) -> &Timing {
    timings.iter().min_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms)).expect("a strategy ran")
}

/// The strategy to pick, and the reason.
pub fn pick(timings: &[Timing]) -> (Strategy, String) {
    let best = fastest(timings);
    let auto = timings.iter().find(|timing| timing.strategy == Strategy::Auto);
    let Some(auto) = auto.filter(|_| best.strategy != Strategy::Auto) else {
        let rank = if timings.len() == 1 { "the only one" } else { "the fastest of those" };
        return (best.strategy, format!("It is {rank} that ran."));
    };
    let ratio = auto.frame_ms / best.frame_ms;
    if ratio <= AUTO_ALLOWANCE {
        let (percent, name) = (((ratio - 1.0) * 100.0).ceil(), best.strategy);
        let reason = format!(
            "It is within {percent}% of {name}, the fastest, and follows the data as it changes."
        );
        (Strategy::Auto, reason)
    } else {
        (best.strategy, format!("It is {ratio:.2} times as fast as auto."))
    }
}
