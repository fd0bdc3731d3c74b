//! The README's chart: `auto` beside the peers on the everyday scenes.

use hitgrid::scenes::SceneKind;

use crate::figures::{grouped, milliseconds};
use crate::race::fastest;
use crate::results::Heat;

const BARS: [(&str, &str, &str); 5] = [
    ("auto", "hitgrid", "#d9480f"),
    ("cell list", "cell list", "#1864ab"),
    ("hash grid", "hash grid", "#495057"),
    ("parry", "parry", "#868e96"),
    ("broccoli", "broccoli", "#ced4da"),
];
const WIDTH: f64 = 760.0;
const LEFT: f64 = 100.0;
const LONGEST_BAR: f64 = 590.0;
const TOP: f64 = 72.0;
const BAR_PITCH: f64 = 14.0;
const GROUP_PITCH: f64 = BAR_PITCH * (BARS.len() + 1) as f64;

pub fn chart(scenes: &[Heat], bodies: usize) -> String {
    let is_standard =
        |heat: &&Heat| SceneKind::STANDARD.iter().any(|kind| kind.name() == heat.label);
    let times = |heat: &Heat| BARS.map(|(name, ..)| Some(fastest(&heat.times, &[name])?.ms));
    let groups: Vec<_> =
        scenes.iter().filter(is_standard).map(|heat| (heat, times(heat))).collect();
    let slowest = groups.iter().flat_map(|(_, times)| *times).flatten().fold(0.0, f64::max);
    let height = TOP + GROUP_PITCH * groups.len() as f64;

    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' width='{WIDTH}' \
         font-family='sans-serif' font-size='12' fill='#212529'>\n\
         <rect width='{WIDTH}' height='{height}' fill='white'/>\n\
         <text x='16' y='26' font-size='16' font-weight='bold'>Milliseconds a frame: {} moving \
         circles, one thread (shorter is better)</text>\n",
        grouped(bodies)
    );
    for (at, (_, name, color)) in BARS.iter().enumerate() {
        let x = LEFT + 110.0 * at as f64;
        svg += &format!("<rect x='{x}' y='42' width='12' height='12' fill='{color}'/>");
        svg += &format!("<text x='{}' y='52'>{name}</text>\n", x + 18.0);
    }
    for (group, (heat, times)) in groups.iter().enumerate() {
        let top = TOP + GROUP_PITCH * group as f64;
        let (scene, x, y) = (&heat.label, LEFT - 10.0, top + 2.7 * BAR_PITCH);
        svg +=
            &format!("<text x='{x}' y='{y:.0}' text-anchor='end' font-size='14'>{scene}</text>\n");
        for (at, (ms, (name, _, color))) in times.iter().zip(BARS).enumerate() {
            let (y, length) =
                (top + BAR_PITCH * at as f64, LONGEST_BAR * ms.unwrap_or(0.0) / slowest);
            let mut label =
                ms.map_or_else(|| format!("{name}: {}", heat.absence_of(name)), milliseconds);
            if let (0, Some(ms)) = (at, ms) {
                let lead = times[1..].iter().flatten().copied().fold(f64::MAX, f64::min) / ms;
                label += &format!(" — {lead:.1}× the speed of the fastest peer");
            }
            svg += &format!(
                "<rect x='{LEFT}' y='{y}' width='{length:.1}' height='12' fill='{color}'/>"
            );
            svg +=
                &format!("<text x='{:.1}' y='{}'>{label}</text>\n", LEFT + length + 6.0, y + 10.0);
        }
    }
    svg + "</svg>\n"
}
