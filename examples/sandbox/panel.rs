//! The side panel: settings, counts, a plot of the phase times, and the keys.

use std::collections::VecDeque;

use hitgrid::FrameStats;
use hitgrid::draw::Role;
use macroquad::prelude::{self as mq, Color};

use crate::arcade::{BACKDROP, DIM_TEXT, TEXT, role_color, write};
use crate::rules::Sandbox;

pub const WIDTH: f32 = 300.0;
const MARGIN: f32 = 20.0;
const LINE: f32 = 19.0;
const PLOT_HEIGHT: f32 = 110.0;
const PLOTTED_STEPS: usize = 130;
const GROUND: Color = Color::from_hex(0x1d2230);
const PHASES: [(&str, Color); 2] =
    [("broad phase", Color::from_hex(0x5cc8ff)), ("narrow phase", Color::from_hex(0xb388eb))];
const KEYS: [(&str, &str); 10] = [
    ("1 2 3 4", "next (Shift: back)"),
    ("Mouse", "aim the ray"),
    ("Right button", "move its origin"),
    ("Left button", "drag the shape"),
    ("Wheel, arrows", "zoom, pan"),
    ("R", "reset the view"),
    ("P", "partition"),
    ("H", "contact normals"),
    ("Space", "pause"),
    ("Esc", "quit"),
];

#[derive(Default)]
pub struct Panel {
    /// The milliseconds of each phase in the latest steps.
    times: VecDeque<[f32; 2]>,
}

impl Panel {
    pub fn record(&mut self, stats: FrameStats) {
        if self.times.len() == PLOTTED_STEPS {
            self.times.pop_front();
        }
        let times = [stats.broad_time, stats.narrow_time];
        self.times.push_back(times.map(|time| time.as_secs_f32() * 1000.0));
    }

    pub fn draw(&self, sandbox: &Sandbox, [on_ray, in_shape]: [usize; 2]) {
        let (settings, stats) = (sandbox.settings, sandbox.world.stats());
        let left = mq::screen_width() - WIDTH;
        mq::draw_rectangle(left, 0.0, WIDTH, mq::screen_height(), GROUND);
        let mut pen = Pen { x: left + MARGIN, y: MARGIN / 2.0 };

        pen.row("1 strategy", settings.strategy, TEXT);
        pen.row("2 scene", settings.scene, TEXT);
        pen.row("3 bodies", sandbox.world.len(), TEXT);
        pen.row("4 query shape", format!("{:?}", settings.probe).to_lowercase(), TEXT);
        pen.y += LINE;
        pen.row("running", format!("{}, {}", stats.strategy, stats.simd), DIM_TEXT);
        pen.row("candidates", stats.candidates, DIM_TEXT);
        pen.row("contacts", stats.contacts, role_color(Role::BodyInContact));
        pen.row("on the ray", on_ray, TEXT);
        pen.row("in the shape", in_shape, crate::FOUND);
        pen.y += LINE;
        self.plot(&mut pen);
        pen.y += LINE;
        for (key, effect) in KEYS {
            pen.row(key, effect, DIM_TEXT);
        }
    }

    fn median(&self, time_of: impl Fn(&[f32; 2]) -> f32) -> f32 {
        let mut times: Vec<f32> = self.times.iter().map(time_of).collect();
        times.sort_unstable_by(f32::total_cmp);
        times.get(times.len() / 2).copied().unwrap_or(0.0)
    }

    /// Stacked bars, one for each step, under the median of each phase.
    fn plot(&self, pen: &mut Pen) {
        for (phase, (name, color)) in PHASES.into_iter().enumerate() {
            pen.row(name, format!("{:.2} ms", self.median(|times| times[phase])), color);
        }
        let (top, width) = (pen.y + LINE / 2.0, WIDTH - 2.0 * MARGIN);
        // The scale follows the usual step, or one stall would flatten all the others.
        let room = (2.0 * self.median(|[broad, narrow]| broad + narrow)).max(0.1);
        let (ceiling, bar) = (room.log2().ceil().exp2(), width / PLOTTED_STEPS as f32);
        mq::draw_rectangle(pen.x, top, width, PLOT_HEIGHT, BACKDROP);
        for (step, times) in self.times.iter().enumerate() {
            let mut y = top + PLOT_HEIGHT;
            for (time, (_, color)) in times.iter().zip(PHASES) {
                let height = (time / ceiling * PLOT_HEIGHT).min(y - top);
                y -= height;
                mq::draw_rectangle(pen.x + step as f32 * bar, y, bar, height, color);
            }
        }
        pen.y += PLOT_HEIGHT + LINE / 2.0;
        pen.row("full height", format!("{ceiling} ms"), DIM_TEXT);
    }
}

/// Writes rows of two columns, down the panel.
struct Pen {
    x: f32,
    y: f32,
}

impl Pen {
    fn row(&mut self, name: &str, value: impl ToString, color: Color) {
        self.y += LINE;
        write(name, [self.x, self.y.round()], color);
        write(&value.to_string(), [self.x + 115.0, self.y.round()], color);
    }
}
