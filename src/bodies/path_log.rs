//! A log of the corners and rotations that bodies went through between two updates. It is recorded
//! only for bodies whose flags need it, and `paths` reads it at the update.

use std::hash::Hasher;

use super::body::Flags;
use crate::geometry::{Rotation, Vec2};
use crate::ids::BodyHandle;
use crate::scratch::clone_by_field;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mark {
    /// What came before no longer counts, as after a teleport.
    Restart,
    /// The body went through this position.
    Corner(Vec2),
    /// The body was turned away from this rotation.
    TurnedFrom(Rotation),
}

/// In the order in which things happened.
#[derive(Debug, Default)]
pub(crate) struct PathLog {
    pub marks: Vec<(BodyHandle, Mark)>,
}
clone_by_field!(PathLog { marks });

impl PathLog {
    #[inline]
    pub fn restart(&mut self, body: BodyHandle, flags: Flags) {
        if flags.any(Flags::LOGGED) && !self.marks.is_empty() {
            self.marks.push((body, Mark::Restart));
        }
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        for &(body, mark) in &self.marks {
            let (kind, [x, y]) = match mark {
                Mark::Restart => (0, [0.0; 2]),
                Mark::Corner(position) => (1, position.into()),
                Mark::TurnedFrom(rotation) => (2, [rotation.cos(), rotation.sin()]),
            };
            hasher.write_u64(body.to_bits());
            [kind, x.to_bits(), y.to_bits()].into_iter().for_each(|word| hasher.write_u32(word));
        }
    }
}
