//! The command line, the window and the loop.

use std::process::{self, ExitCode};

use hitgrid::draw::{Painter, Role};
use hitgrid::{Aabb, Vec2};
use macroquad::prelude::{self as mq, KeyCode};

use super::profiling::wait_for_viewer;
use super::{BACKDROP, DIM_TEXT, Game, Input, Result, STEP, Screen, TEXT, mark_frame, write};

/// The pixels in one unit of a level, until the window is resized.
const ZOOM: f32 = 2.0;
/// The height of the score line, and of the line of keys.
const BAR: f32 = 32.0;
/// After a stall, a game skips ahead by no more steps than this.
const MAX_CATCH_UP: f32 = 8.0;

/// Runs the script if the command line says `--headless`, and otherwise opens the window.
/// With `--tracy` too, the script waits for a viewer.
pub fn launch(
    title: &str,
    size: Vec2,
    script: fn() -> Result,
    window: impl Future<Output = Result> + 'static,
) -> ExitCode {
    let finish = |outcome: Result| {
        if let Err(error) = outcome {
            eprintln!("error: {error}");
            process::exit(1);
        }
    };
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments == ["--headless"] {
        finish(script());
    } else if arguments == ["--headless", "--tracy"] {
        finish(wait_for_viewer().map_err(Into::into).and_then(|()| script()));
    } else if arguments.is_empty() {
        if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none() {
            eprintln!("error: DISPLAY is not set, so no window can open; try --headless");
            return ExitCode::FAILURE;
        }
        let settings = mq::Conf {
            window_title: format!("hitgrid {title}"),
            window_width: size.x as i32,
            window_height: size.y as i32,
            ..Default::default()
        };
        macroquad::Window::from_config(settings, async move { finish(window.await) });
    } else {
        eprintln!("usage: {title} [--headless [--tracy]]");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

/// The whole `main` of a game.
pub fn play<G: Game>(
    keys: &'static str,
    script: fn() -> Result,
    mut draw: impl FnMut(&G, &Screen) -> Result + 'static,
) -> ExitCode {
    launch(G::TITLE, G::SIZE * ZOOM + Vec2::new(0.0, 2.0 * BAR), script, async move {
        let (mut game, mut clock) = (G::new()?, Clock::default());
        let (mut shows_hitboxes, mut space) = (false, false);
        while !mq::is_key_pressed(KeyCode::Escape) {
            shows_hitboxes ^= mq::is_key_pressed(KeyCode::H);
            if mq::is_key_pressed(KeyCode::R) {
                game = G::new()?;
            }
            // A tap must last until a step has seen it.
            space |= is_held(KeyCode::Space);
            for _ in 0..clock.steps_due() {
                if game.ending().is_none() {
                    game.step(Input { arrows: arrows(), space })?;
                }
                space = mq::is_key_down(KeyCode::Space);
            }

            let level = game.view()?;
            let area = Aabb::new([0.0, BAR], [mq::screen_width(), mq::screen_height() - BAR]);
            let mut screen = Screen::fit(level, area);
            draw(&game, &screen)?;
            if shows_hitboxes {
                screen.rectangle(level, BACKDROP.with_alpha(0.75));
                Painter::new(&mut screen, level).hide(Role::Region).world(game.world());
            }
            screen.crop_to(level);
            draw_text(&game, keys);
            next_frame().await;
        }
        Ok(())
    })
}

fn draw_text(game: &impl Game, keys: &str) {
    let (width, height) = (mq::screen_width(), mq::screen_height());
    write(&game.status(), [12.0, 21.0], TEXT);
    let keys = format!("{keys}   H: hitboxes   R: restart   Esc: quit");
    write(&keys, [12.0, height - 11.0], DIM_TEXT);
    if let Some(ending) = game.ending() {
        let left = (width - mq::measure_text(ending, None, 48, 1.0).width) / 2.0;
        mq::draw_rectangle(0.0, height / 2.0 - 40.0, width, 80.0, BACKDROP.with_alpha(0.85));
        mq::draw_text(ending, left, height / 2.0 + 12.0, 48.0, TEXT);
    }
}

pub async fn next_frame() {
    mark_frame();
    mq::next_frame().await;
    mq::clear_background(BACKDROP);
}

/// The arrow keys, or W, A, S and D.
pub fn arrows() -> Vec2 {
    use KeyCode::{A, D, Down, Left, Right, S, Up, W};
    let either = |arrow, letter| f32::from(is_held(arrow) || is_held(letter));
    Vec2::new(either(Right, D) - either(Left, A), either(Down, S) - either(Up, W))
}

/// A key that went down and up within one frame counts too.
pub fn is_held(key: KeyCode) -> bool {
    mq::is_key_down(key) || mq::is_key_pressed(key)
}

/// Turns frames of any length into steps of one length.
#[derive(Default)]
pub struct Clock {
    steps_owed: f32,
}

impl Clock {
    pub fn steps_due(&mut self) -> u32 {
        let owed = (self.steps_owed + mq::get_frame_time() / STEP).min(MAX_CATCH_UP);
        self.steps_owed = owed.fract();
        owed as u32
    }
}
