//! Hold out against 20,000 enemies, with 5,000 bullets in the air: a whole game in bulk calls.
//!
//!     cargo run --release --example horde [-- --headless]

mod actors;
#[path = "../arcade/mod.rs"]
mod arcade;
mod level;
mod rules;
mod script;

use std::process::ExitCode;

use actors::{PLAYER, TOWER_RADIUS, WALKER_RADIUS};
use arcade::{BACKDROP, DIM_TEXT, Game, Result, Screen, TEXT, write};
use hitgrid::Vec2;
use level::LAVA;
use macroquad::color::Color;
use rules::{Horde, PHASES, places};

const FLOOR: Color = Color::from_hex(0x1a1f2b);
const WALL: Color = Color::from_hex(0x5a6688);
const POOL: Color = Color::from_hex(0x8c2a14);
const WALKING: Color = Color::from_hex(0x4f8a5c);
const CHARGING: Color = Color::from_hex(0xa6d65a);
const BURNING: Color = Color::from_hex(0xff8a3c);
const TOWER: Color = Color::from_hex(0xb388eb);
const SHOT: Color = Color::from_hex(0xffe2a0);
const HERO: Color = Color::from_hex(0x5cc8ff);

/// The times on screen follow each step's by this share, so that they can be read.
const SMOOTHING: f32 = 0.1;
/// In pixels.
const LINE: f32 = 18.0;

fn main() -> ExitCode {
    let mut milliseconds = [0.0; PHASES.len()];
    let keys = "Arrows: walk   Keep out of the lava, and lead the horde past the towers";
    arcade::play(keys, script::run, move |game: &Horde, screen| {
        for (shown, time) in milliseconds.iter_mut().zip(game.times) {
            *shown += (time.as_secs_f32() * 1e3 - *shown) * SMOOTHING;
        }
        draw(game, screen)?;
        draw_panel(game, screen, milliseconds)
    })
}

fn draw(game: &Horde, screen: &Screen) -> Result {
    let (tiles, actors, view) = (&game.level.tiles, &game.actors, screen.view);
    screen.room(tiles, FLOOR, WALL);
    for tile in tiles.tiles().filter(|tile| tile.kind == LAVA) {
        screen.rectangle(tiles.cell_bounds(tile.cell), POOL);
    }
    let is_in_view = |at: Vec2| {
        (view.min.x..view.max.x).contains(&at.x) && (view.min.y..view.max.y).contains(&at.y)
    };
    for (enemy, at) in actors.walkers.iter().zip(places(&game.world, 0)).skip(PLAYER + 1) {
        let calm = if enemy.sees_player { CHARGING } else { WALKING };
        if is_in_view(at) {
            screen.disc(at, WALKER_RADIUS - 0.5, if enemy.is_burning { BURNING } else { calm });
        }
    }
    let bullets = actors.bullets.iter().zip(places(&game.world, actors.walkers.len()));
    for (number, (bullet, at)) in bullets.enumerate().filter(|&(_, (_, at))| is_in_view(at)) {
        let color = if number < actors.homing() { HERO } else { SHOT };
        screen.stroke(at - bullet.velocity * 0.5, at, 1.5, color.with_alpha(0.8));
    }
    game.level.towers.iter().for_each(|&at| screen.disc(at, TOWER_RADIUS, TOWER));
    screen.disc(game.position()?, 2.5 * WALKER_RADIUS, BACKDROP);
    screen.hero(game.world.body(game.player())?, TEXT);
    Ok(())
}

/// The counts, and each phase's time.
fn draw_panel(game: &Horde, screen: &Screen, milliseconds: [f32; PHASES.len()]) -> Result {
    let actors = &game.actors;
    let counts = [
        ("enemies", actors.walkers.len() - 1),
        ("bullets", actors.bullets.len()),
        ("sight rays", actors.lookouts().len()),
        ("homing searches", actors.homing()),
        ("contacts", game.world.stats().contacts),
    ];
    let time = |name: &str, time: f32| format!("{name:13}{time:6.2} ms");
    let counts = counts.map(|(name, count)| (format!("{name:16}{count:6}"), TEXT));
    let phases = PHASES.iter().zip(milliseconds).map(|(phase, ms)| (time(phase.0, ms), DIM_TEXT));
    let total = (time("whole step", milliseconds.iter().sum()), TEXT);
    let lines = Vec::from_iter(counts.into_iter().chain(phases).chain([total]));

    let corner = screen.pixel_at(game.view()?.min) + 10.0;
    let height = LINE * (lines.len() as f32 + 0.7);
    macroquad::shapes::draw_rectangle(corner.x, corner.y, 176.0, height, BACKDROP.with_alpha(0.9));
    for (number, (line, color)) in lines.iter().enumerate() {
        write(line, [corner.x + 10.0, corner.y + LINE * (number + 1) as f32], *color);
    }
    Ok(())
}
