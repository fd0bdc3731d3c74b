//! The saved forms of the last moves of bodies and tile layers, and of what is crushing whom.

use serde::{Deserialize, Serialize};

use crate::bodies::{LastMove, Tick};
use crate::geometry::{DVec2, Vec2};
use crate::ids::{BodyHandle, TileLayerId};
use crate::mover::{Intrusion, SolidId};
use crate::saved::{Checked, require, saved_as};
use crate::world::World;

saved_as!(Tick => u32, save: |tick| tick.0, load: |reading| Tick(reading));

#[derive(Serialize, Deserialize)]
#[serde(rename = "Arrivals", deny_unknown_fields)]
pub(super) struct SavedArrivals {
    clock: Tick,
    /// In the order of `World::bodies`, each with the time at which it was last placed.
    bodies: Vec<(SavedMove, Tick)>,
    /// In order of id.
    tile_layers: Vec<SavedMove>,
    /// In order of handle.
    crushed: Vec<(BodyHandle, Intrusion)>,
}

/// A motion, and its time.
#[derive(Serialize, Deserialize)]
struct SavedMove(Vec2, Tick);

impl SavedMove {
    fn of(LastMove { motion, at }: LastMove) -> Self {
        Self(motion, at)
    }

    fn load(self) -> Checked<LastMove> {
        // A move may go from one coordinate limit to the other.
        (self.0 * 0.5).check()?;
        Ok(LastMove { motion: self.0, at: self.1 })
    }
}

impl SavedArrivals {
    pub fn of(world: &World) -> Self {
        let bodies = world
            .bodies()
            .map(|body| (SavedMove::of(body.last_move()), body.set.arrivals.placed_at[body.row]));
        let crushed = world.carriers.crushed.iter().filter(|(body, _)| world.contains(*body));
        Self {
            clock: world.store.clock,
            bodies: bodies.collect(),
            tile_layers: world
                .tiles
                .held
                .iter()
                .map(|held| SavedMove::of(held.last_move()))
                .collect(),
            crushed: crushed.copied().collect(),
        }
    }

    pub fn load_into(self, world: &mut World) -> Checked<()> {
        require(self.bodies.len() == world.len(), "each body must have one last move")?;
        let is_whole = self.tile_layers.len() == world.tiles.held.len();
        require(is_whole, "each tile layer must have one last move")?;
        let in_order = self.crushed.is_sorted_by_key(|(body, _)| body);
        require(in_order, "crushed bodies must be in order of handle")?;
        self.crushed.iter().try_for_each(|&(body, _)| world.body(body).map(drop))?;

        (world.store.clock, world.carriers.crushed) = (self.clock, self.crushed);
        let mut bodies = self.bodies.into_iter();
        for fixed in [false, true] {
            let set = world.store.set_mut(fixed);
            for (row, (last_move, placed_at)) in (0..set.len()).zip(&mut bodies) {
                set.arrivals.record(row, last_move.load()?);
                set.arrivals.placed_at[row] = placed_at;
            }
        }
        for (held, last_move) in world.tiles.held.iter_mut().zip(self.tile_layers) {
            held.restore_last_move(last_move.load()?);
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Intrusion", deny_unknown_fields)]
struct SavedIntrusion {
    solid: SavedSolid,
    mover_at: Vec2,
    /// The bits of two `f64` values, since a text format might round them as numbers.
    outside: [u64; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Solid", rename_all = "snake_case")]
enum SavedSolid {
    Body(BodyHandle),
    Layer(TileLayerId),
}

/// Far beyond any point that a move records, and small enough that casts from it stay finite.
const MAX_OUTSIDE: f64 = 1e15;

saved_as!(Intrusion => SavedIntrusion,
    save: |&Intrusion { solid, mover_at, outside }| SavedIntrusion {
        solid: match solid {
            SolidId::Body(body) => SavedSolid::Body(body),
            SolidId::Layer(layer) => SavedSolid::Layer(layer),
        },
        mover_at,
        outside: [outside.x, outside.y].map(f64::to_bits),
    },
    load: |SavedIntrusion { solid, mover_at, outside }| {
        let [x, y] = outside.map(f64::from_bits);
        require(x.abs() + y.abs() <= MAX_OUTSIDE, "a crushed body's way out is too far off")?;
        mover_at.check()?;
        let solid = match solid {
            SavedSolid::Body(body) => SolidId::Body(body),
            SavedSolid::Layer(layer) => SolidId::Layer(layer),
        };
        Intrusion { solid, mover_at, outside: DVec2::new(x, y) }
    },
);
