//! Collect the coins and mind the spikes: sensors, layers and events.
//!
//!     cargo run --release --example coins [-- --headless]

#[path = "../arcade/mod.rs"]
mod arcade;
mod rules;
mod script;

use std::process::ExitCode;

use arcade::{Game, Result, Screen};
use hitgrid::{Aabb, Rotation, Vec2};
use macroquad::color::Color;
use rules::{Coins, Thing};

const FLOOR: Color = Color::from_hex(0x24303f);
const WALL: Color = Color::from_hex(0x5d7290);
const GOLD: Color = Color::from_hex(0xffcf40);
const SHINE: Color = Color::from_hex(0xfff3c0);
const DANGER: Color = Color::from_hex(0xef5d60);
const SWITCH: Color = Color::from_hex(0xb388eb);
const PLAYER: Color = Color::from_hex(0x4fd1a5);

fn main() -> ExitCode {
    arcade::play("Arrows: walk   Purple plates open the gate", script::run, draw)
}

fn draw(game: &Coins, screen: &Screen) -> Result {
    let world = game.world();
    screen.room(world.tile_layer(game.walls)?, FLOOR, WALL);
    for body in world.bodies() {
        let (center, Aabb { min, max }) = (body.position(), body.bounds());
        match Thing::of(body) {
            Some(Thing::Coin) => {
                screen.body(body, GOLD);
                screen.disc(center - Vec2::new(1.2, 1.2), 1.5, SHINE);
            }
            Some(Thing::Spike) => screen.body(body, DANGER),
            Some(Thing::Saw) => {
                for tooth in 0..8 {
                    let turn = Rotation::from_degrees((tooth * 45 + game.steps % 45 * 7) as f32);
                    let rim = [[(max.x - min.x) / 2.0, 0.0], [3.0, 6.0]];
                    screen.fan(center, &rim.map(|at| center + turn.apply(at)), DANGER);
                }
                screen.disc(center, 2.0, FLOOR);
            }
            Some(Thing::Plate) => screen.block(body.bounds(), SWITCH),
            None => {}
        }
    }
    let gate = world.body(game.gate)?;
    screen.body(gate, SWITCH.with_alpha(if gate.is_enabled() { 1.0 } else { 0.15 }));
    let blinks = game.shield % 10 >= 5;
    screen.hero(world.body(game.player)?, if blinks { DANGER } else { PLAYER });
    Ok(())
}
