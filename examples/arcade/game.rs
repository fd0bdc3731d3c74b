//! A game's rules, as its window and its script both see them.

use hitgrid::{Aabb, BodyHandle, Vec2, World};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The seconds in one step, whatever the frame rate.
pub const STEP: f32 = 1.0 / 60.0;

/// What the player holds down during a step.
#[derive(Clone, Copy, Default)]
pub struct Input {
    /// From -1 to 1 on each axis, with y down.
    pub arrows: Vec2,
    pub space: bool,
}

impl Input {
    pub const NONE: Self = Self::arrows(0.0, 0.0);
    pub const LEFT: Self = Self::arrows(-1.0, 0.0);
    pub const RIGHT: Self = Self::arrows(1.0, 0.0);
    pub const UP: Self = Self::arrows(0.0, -1.0);
    pub const DOWN: Self = Self::arrows(0.0, 1.0);

    pub const fn arrows(x: f32, y: f32) -> Self {
        Self { arrows: Vec2::new(x, y), space: false }
    }

    pub const fn with_space(self) -> Self {
        Self { space: true, ..self }
    }

    /// One step's walk, which is no faster on a diagonal.
    pub fn stride(self, speed: f32) -> Vec2 {
        self.arrows.normalized().unwrap_or(Vec2::ZERO) * (speed * STEP)
    }
}

pub trait Game: Sized + 'static {
    const TITLE: &str;
    /// The width and height of the level, or of a window onto it at half its pixels.
    const SIZE: Vec2;

    fn new() -> Result<Self>;
    fn step(&mut self, input: Input) -> Result;
    fn world(&self) -> &World;
    /// The body that the keys move.
    fn player(&self) -> BodyHandle;
    /// The score line.
    fn status(&self) -> String;
    /// The last word, once the game is won or lost.
    fn ending(&self) -> Option<&'static str>;

    /// The part of the level that the window shows.
    fn view(&self) -> Result<Aabb> {
        Ok(Aabb::new(Vec2::ZERO, Self::SIZE))
    }

    fn position(&self) -> Result<Vec2> {
        Ok(self.world().body(self.player())?.position())
    }
}

/// Goes smoothly from 0 to 1 and back, once in each period.
pub fn swing(step: u32, period: u32) -> f32 {
    let share = 1.0 - (2.0 * (step % period) as f32 / period as f32 - 1.0).abs();
    share * share * (3.0 - 2.0 * share)
}
