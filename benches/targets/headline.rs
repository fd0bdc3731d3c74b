//! The README's chart: whole steps of programs, each beside its fastest alternative.

use crate::figures::milliseconds;
use crate::results::Program;

const WIDTH: f64 = 900.0;
const LEFT: f64 = 290.0;
const LONGEST_BAR: f64 = 290.0;
const TOP: f64 = 78.0;
const PITCH: f64 = 24.0;

pub fn chart(programs: &[Program]) -> String {
    let lead = Program::lead;
    let mut programs: Vec<_> = programs.iter().collect();
    programs.sort_by(|a, b| lead(a).total_cmp(&lead(b)));
    let unit = LONGEST_BAR / programs.last().map_or(1.0, |best| lead(best).max(1.0));
    let (height, parity) = (TOP + PITCH * programs.len() as f64 + 8.0, LEFT + unit);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' width='{WIDTH}' \
         font-family='sans-serif' font-size='12' fill='#212529'>\n\
         <rect width='{WIDTH}' height='{height}' fill='white'/>\n\
         <text x='16' y='26' font-size='16' font-weight='bold'>A whole step: the speed of \
         hitgrid against the fastest alternative measured</text>\n\
         <text x='16' y='46' fill='#495057'>One thread. All alternatives but rapier and broccoli are \
         written by hand for the job. A gray bar is a loss.</text>\n\
         <text x='{parity:.1}' y='{}' text-anchor='middle' fill='#495057'>equal speed</text>\n",
        TOP - 10.0
    );
    for (row, program) in programs.iter().enumerate() {
        let Program { label, ours, other } = program;
        let (top, lead) = (TOP + PITCH * row as f64, lead(program));
        let (baseline, length) = (top + 12.5, unit * lead);
        let (verdict, color) = (program.verdict(), if lead < 1.0 { "#868e96" } else { "#d9480f" });
        svg += &format!(
            "<text x='{}' y='{baseline}' text-anchor='end'>{label}</text>\
             <rect x='{LEFT}' y='{top}' width='{length:.1}' height='16' fill='{color}'/>\
             <text x='{:.1}' y='{baseline}'><tspan font-weight='bold'>{verdict}</tspan>\
             <tspan dx='8' fill='#495057'>{} ms; {}: {} ms</tspan></text>\n",
            LEFT - 10.0,
            LEFT + length.max(unit) + 6.0,
            milliseconds(ours.ms),
            other.name,
            milliseconds(other.ms),
        );
    }
    svg + &format!(
        "<path d='M{parity:.1} {}V{}' stroke='#212529' stroke-dasharray='3 3'/>\n</svg>\n",
        TOP - 6.0,
        height - 10.0
    )
}
