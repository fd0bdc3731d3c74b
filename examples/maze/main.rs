//! Slip past the sentries: sliding along walls, and line of sight.
//!
//!     cargo run --release --example maze [-- --headless]

#[path = "../arcade/mod.rs"]
mod arcade;
mod rules;
mod script;

use std::process::ExitCode;

use arcade::{Game, Result, Screen};
use macroquad::color::Color;
use rules::{CONE_DEGREES, EXIT, GLASS, Maze, SIGHT};

const FLOOR: Color = Color::from_hex(0x1c2230);
const WALL: Color = Color::from_hex(0x4a5578);
const PANE: Color = Color::from_hex(0x8fe3f5);
const LANTERN: Color = Color::from_hex(0xffe2a0);
const WATCHFUL: Color = Color::from_hex(0xf79d5c);
const ALARMED: Color = Color::from_hex(0xff4050);
const GOAL: Color = Color::from_hex(0x6bd68a);
const PLAYER: Color = Color::from_hex(0x5cc8ff);

fn main() -> ExitCode {
    arcade::play("Arrows: walk   Reach the green exit, and keep out of sight", script::run, draw)
}

fn draw(game: &Maze, screen: &Screen) -> Result {
    let (world, player) = (game.world(), game.position()?);
    let walls = world.tile_layer(game.walls)?;
    screen.room(walls, FLOOR, WALL);
    for tile in walls.tiles() {
        if tile.kind == GLASS {
            screen.rectangle(walls.cell_bounds(tile.cell), PANE.with_alpha(0.5));
        } else if tile.kind == EXIT {
            screen.block(walls.cell_bounds(tile.cell), GOAL);
        }
    }
    for reach in [40.0, 80.0, 140.0] {
        screen.fan(player, &game.horizon(player, 0.0, 360, reach)?, LANTERN.with_alpha(0.08));
    }
    for sentry in &game.sentries {
        let color = if sentry.sees_player { ALARMED } else { WATCHFUL };
        let rim = game.horizon(sentry.position, sentry.degrees, CONE_DEGREES, SIGHT)?;
        screen.fan(sentry.position, &rim, color.with_alpha(0.35));
        screen.disc(sentry.position, 5.0, color);
    }
    screen.hero(world.body(game.player)?, PLAYER);
    Ok(())
}
