//! Reach the flag: a Tiled level with slopes, water, one-way planks and moving platforms.
//!
//!     cargo run --release --example platformer [-- --headless]

#[path = "../arcade/mod.rs"]
mod arcade;
mod rules;
mod script;

use std::process::ExitCode;

use arcade::{Game, Result, Screen};
use hitgrid::{Aabb, Shape, TileLayer, Vec2};
use macroquad::prelude::{self as mq, Color, DrawTextureParams, Texture2D};
use rules::{Platformer, TILESET};

const SKY: Color = Color::from_hex(0x8fd0f0);
const HAZE: Color = Color::from_hex(0xdff3f5);
const FAR_HILLS: Color = Color::from_hex(0xa5d6cf);
const PLATFORM: Color = Color::from_hex(0x66708f);
const FLAG: Color = Color::from_hex(0xffcf40);
const PLAYER: Color = Color::from_hex(0xe8505b);

/// Tiled's mark on the id of a tile that is mirrored from left to right.
const MIRRORED: u32 = 1 << 31;

fn main() -> ExitCode {
    // A texture needs the window, so it waits for the first frame.
    let mut tileset = None;
    let keys = "Left, Right: run   Space: jump or swim   Down: drop through";
    arcade::play(keys, script::run, move |game, screen| {
        draw(game, screen, tileset.get_or_insert_with(load_tileset))
    })
}

fn load_tileset() -> Texture2D {
    let texture = Texture2D::from_file_with_format(TILESET, None);
    texture.set_filter(mq::FilterMode::Nearest);
    texture
}

fn draw(game: &Platformer, screen: &Screen, tileset: &Texture2D) -> Result {
    let world = game.world();
    draw_sky(screen);
    draw_tiles(world.tile_layer(game.ground)?, screen, tileset);
    for platform in &game.platforms {
        screen.block(world.body(platform.body)?.bounds(), PLATFORM);
    }
    let Aabb { min, max } = world.body(game.flag)?.bounds();
    screen.fan(min, &[Vec2::new(max.x, min.y + 6.0), min + Vec2::Y * 12.0], FLAG);
    screen.stroke(min, Vec2::new(min.x, max.y), 4.0, PLATFORM);
    screen.hero(world.body(game.player)?, PLAYER);
    draw_tiles(world.tile_layer(game.water)?, screen, tileset);
    Ok(())
}

fn draw_sky(screen: &Screen) {
    let size = Platformer::SIZE;
    screen.rectangle(Aabb::new(Vec2::ZERO, size), SKY);
    for band in 1..10 {
        let top = size.y * band as f32 / 10.0;
        screen.rectangle(Aabb::new([0.0, top], size), HAZE.with_alpha(0.15));
    }
    for (x, radius) in [(50.0, 150.0), (300.0, 170.0), (560.0, 140.0)] {
        screen.disc(Vec2::new(x, size.y + 20.0), radius, FAR_HILLS);
    }
    let cloud = Shape::capsule([-22.0, 0.0], [22.0, 0.0], 7.0);
    for center in [[60.0, 50.0], [120.0, 135.0], [380.0, 30.0], [440.0, 160.0]].map(Vec2::from) {
        screen.shape(&cloud, center, mq::WHITE);
        screen.disc(center - Vec2::new(5.0, 6.0), 11.0, mq::WHITE);
    }
}

/// The tileset is one row of tiles, and a tile's user data is its place in that row, from 1.
fn draw_tiles(layer: &TileLayer, screen: &Screen, tileset: &Texture2D) {
    let side = layer.tile_size().x;
    for tile in layer.tiles() {
        let corner = screen.pixel_at(layer.cell_bounds(tile.cell).min);
        let part = DrawTextureParams {
            source: Some(mq::Rect::new((tile.user_data - 1) as f32 * side, 0.0, side, side)),
            dest_size: Some(mq::Vec2::splat(side * screen.scale)),
            flip_x: tile.kind.get() & MIRRORED != 0,
            ..Default::default()
        };
        mq::draw_texture_ex(tileset, corner.x, corner.y, mq::WHITE, part);
    }
}
