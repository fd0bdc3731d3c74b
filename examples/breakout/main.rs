//! Break the bricks: bounces at any speed, a custom response, and tiles that change.
//!
//!     cargo run --release --example breakout [-- --headless]

#[path = "../arcade/mod.rs"]
mod arcade;
mod rules;
mod script;

use std::process::ExitCode;

use arcade::{Game, Result, Screen, TEXT};
use hitgrid::{Aabb, Vec2};
use macroquad::color::Color;
use rules::{BRICK, Breakout, HARD_BRICK};

const COURT: Color = Color::from_hex(0x1f2438);
const STEEL: Color = Color::from_hex(0x8792ad);
const PADDLE: Color = Color::from_hex(0x5cc8ff);
const RAINBOW: [u32; 6] = [0xef5d60, 0xf79d5c, 0xffd95a, 0x6bd68a, 0x5cc8ff, 0xb388eb];

fn main() -> ExitCode {
    let keys = "Left, Right: paddle   Up: serve   Hold Space: turbo";
    arcade::play(keys, script::run, draw)
}

fn draw(game: &Breakout, screen: &Screen) -> Result {
    let (world, size) = (game.world(), Breakout::SIZE);
    let bricks = world.tile_layer(game.bricks)?;
    screen.rectangle(Aabb::new(Vec2::ZERO, size), COURT);
    for tile in bricks.tiles() {
        let cell = bricks.cell_bounds(tile.cell);
        let inset = |by: f32| Aabb::new(cell.min + Vec2::new(by, by), cell.max - Vec2::new(by, by));
        let color = Color::from_hex(RAINBOW[tile.cell.row as usize % RAINBOW.len()]);
        if tile.kind == BRICK {
            screen.block(inset(0.5), color);
        } else if tile.kind == HARD_BRICK {
            screen.block(inset(0.5), STEEL);
            screen.rectangle(inset(4.0), color);
        } else {
            screen.disc(cell.center(), cell.size().y / 2.0, STEEL);
        }
    }
    if game.turbo > 1.0 {
        screen.rectangle(Aabb::new([0.0, size.y - 2.0], size), PADDLE);
    }
    for leg in game.path.windows(2) {
        screen.stroke(leg[0], leg[1], 3.0, TEXT.with_alpha(0.4));
    }
    screen.body(world.body(game.paddle)?, PADDLE);
    screen.body(world.body(game.ball)?, TEXT);
    Ok(())
}
