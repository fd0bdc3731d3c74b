//! Pairs, as each of the searches gives them.

use std::io::{self, Write};

use hitgrid::{BodyIndex, Contact, Pair, PointPair, SphereContact};

pub trait FoundPair: Copy {
    fn bodies(&self) -> [BodyIndex; 2];

    /// Among the images of one pair, this is least for the nearest.
    fn remoteness(&self) -> f64 {
        0.0
    }

    /// Writes the fields of `--contacts`, each after a comma.
    fn write_contact(&self, _cutoff: f64, _out: &mut impl Write) -> io::Result<()> {
        Ok(())
    }

    /// The pairs as a picture's arrows, if they are that.
    fn as_contacts(_pairs: &[Self]) -> Option<&[Contact]> {
        None
    }
}

fn write_fields(normal: &[f64], depth: f64, out: &mut impl Write) -> io::Result<()> {
    // Adding zero turns -0 into 0.
    normal.iter().chain([&depth]).try_for_each(|value| write!(out, ",{}", value + 0.0))
}

impl FoundPair for Pair {
    fn bodies(&self) -> [BodyIndex; 2] {
        [self.a, self.b]
    }
}

impl FoundPair for Contact {
    fn bodies(&self) -> [BodyIndex; 2] {
        [self.a, self.b]
    }

    fn write_contact(&self, _: f64, out: &mut impl Write) -> io::Result<()> {
        write!(out, ",{},{},{}", self.normal.x + 0.0, self.normal.y + 0.0, self.depth)
    }

    fn as_contacts(pairs: &[Self]) -> Option<&[Contact]> {
        Some(pairs)
    }
}

impl<const D: usize> FoundPair for PointPair<D, f64> {
    fn bodies(&self) -> [BodyIndex; 2] {
        [self.a, self.b]
    }

    fn remoteness(&self) -> f64 {
        self.distance
    }

    /// Treats the points as circles or spheres whose diameter is the cutoff.
    fn write_contact(&self, cutoff: f64, out: &mut impl Write) -> io::Result<()> {
        let along = |axis: usize| {
            if self.distance > 0.0 {
                self.offset[axis] / self.distance
            } else {
                f64::from(axis == 0)
            }
        };
        write_fields(&std::array::from_fn::<_, D, _>(along), cutoff - self.distance, out)
    }
}

impl<const D: usize> FoundPair for SphereContact<D, f64> {
    fn bodies(&self) -> [BodyIndex; 2] {
        [self.a, self.b]
    }

    fn remoteness(&self) -> f64 {
        -self.depth
    }

    fn write_contact(&self, _: f64, out: &mut impl Write) -> io::Result<()> {
        write_fields(&self.normal, self.depth, out)
    }
}

/// Two boxes that overlap in 3D.
#[derive(Clone, Copy)]
pub struct BoxContact {
    /// Their contact as seen along z.
    pub planar: Contact,
    /// The shortest move of `b` along z that parts them.
    pub rise: f64,
}

impl FoundPair for BoxContact {
    fn bodies(&self) -> [BodyIndex; 2] {
        self.planar.bodies()
    }

    fn write_contact(&self, _: f64, out: &mut impl Write) -> io::Result<()> {
        let Contact { normal, depth, .. } = self.planar;
        if (self.rise.abs() as f32) < depth {
            write!(out, ",0,0,{},{}", self.rise.signum(), self.rise.abs() as f32)
        } else {
            write!(out, ",{},{},0,{depth}", normal.x + 0.0, normal.y + 0.0)
        }
    }
}

/// Each pair of two bodies once, at its nearest image.
pub fn nearest_images<P: FoundPair>(pairs: &[P]) -> Vec<P> {
    let mut pairs =
        Vec::from_iter(pairs.iter().copied().filter(|pair| pair.bodies()[0] != pair.bodies()[1]));
    pairs.sort_by(|a, b| {
        a.bodies().cmp(&b.bodies()).then(a.remoteness().total_cmp(&b.remoteness()))
    });
    pairs.dedup_by_key(|pair| pair.bodies());
    pairs
}
