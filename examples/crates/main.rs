//! Put a crate on every pad: pushing, up to two in a row.
//!
//!     cargo run --release --example crates [-- --headless]

#[path = "../arcade/mod.rs"]
mod arcade;
mod rules;
mod script;

use std::process::ExitCode;

use arcade::{Game, Result, Screen};
use hitgrid::{Aabb, Shape, Vec2};
use macroquad::color::{BLACK, Color};
use rules::{Crates, TILE};

const FLOOR: Color = Color::from_hex(0x2e2a33);
const WALL: Color = Color::from_hex(0x6d6478);
const WOOD: Color = Color::from_hex(0xd59a56);
const DONE: Color = Color::from_hex(0x6bd68a);
const PLAYER: Color = Color::from_hex(0x5cc8ff);

fn main() -> ExitCode {
    arcade::play(
        "Arrows: walk and push   Two crates in a row move, three do not",
        script::run,
        draw,
    )
}

fn draw(game: &Crates, screen: &Screen) -> Result {
    let world = game.world();
    screen.room(world.tile_layer(game.walls)?, FLOOR, WALL);
    for &pad in &game.pads {
        let position = world.body(pad)?.position();
        screen.shape(&Shape::rectangle([TILE - 2.0; 2]), position, DONE.with_alpha(0.25));
        screen.disc(position, 3.0, DONE);
    }
    for body in world.bodies().filter(|body| body.is_pushable()) {
        let is_home = world.contacts_of(body.handle())?.any(|contact| contact.sensor);
        screen.block(body.bounds(), if is_home { DONE } else { WOOD });
        let (center, shade) = (body.position() - Vec2::Y, BLACK.with_alpha(0.2));
        let [falling, rising] = [Vec2::new(7.0, 6.0), Vec2::new(7.0, -6.0)];
        screen.rectangle(Aabb::new(center - falling, center + falling), shade);
        for brace in [falling, rising] {
            screen.stroke(center - brace, center + brace, 3.0, shade);
        }
    }
    screen.hero(world.body(game.player)?, PLAYER);
    Ok(())
}
