//! Every pair tested in f64, with no bounds and none of the library's geometry.

use hitgrid::{Bodies, Contact, Detector, SimdLevel, Strategy};

#[derive(Clone, Debug, Default)]
pub struct Set {
    pub is_boxes: bool,
    pub columns: [Vec<f32>; 4],
}

impl Set {
    pub fn boxes(rows: impl IntoIterator<Item = [f32; 4]>) -> Self {
        let mut set = Self { is_boxes: true, ..Self::default() };
        for row in rows {
            set.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        }
        set
    }

    pub fn circles(rows: impl IntoIterator<Item = [f32; 3]>) -> Self {
        Self { is_boxes: false, ..Self::boxes(rows.into_iter().map(|[x, y, r]| [x, y, r, 0.0])) }
    }

    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    pub fn bodies(&self) -> Bodies<'_> {
        let [a, b, c, d] = &self.columns;
        if self.is_boxes { Bodies::boxes(a, b, c, d) } else { Bodies::circles(a, b, c) }
    }

    pub fn body(&self, index: usize) -> Rounded {
        let [a, b, c, d] = self.columns.each_ref().map(|column| f64::from(column[index]));
        if self.is_boxes {
            Rounded { min: [a, b], max: [c, d], radius: 0.0 }
        } else {
            Rounded { min: [a, b], max: [a, b], radius: c }
        }
    }
}

/// A box grown by a radius, which covers both kinds of body.
#[derive(Clone, Copy, Debug)]
pub struct Rounded {
    pub min: [f64; 2],
    pub max: [f64; 2],
    pub radius: f64,
}

impl Rounded {
    pub fn moved(self, [x, y]: [f64; 2]) -> Self {
        let shift = |[a, b]: [f64; 2]| [a + x, b + y];
        Self { min: shift(self.min), max: shift(self.max), ..self }
    }

    /// The length of the shortest way out; not above zero unless they overlap.
    pub fn depth(self, other: Self) -> f64 {
        let gap =
            |axis: usize| (other.min[axis] - self.max[axis]).max(self.min[axis] - other.max[axis]);
        let (x, y, reach) = (gap(0), gap(1), self.radius + other.radius);
        if x > 0.0 && y > 0.0 { reach - (x * x + y * y).sqrt() } else { reach - x.max(y) }
    }
}

pub fn pairs_within(set: &Set) -> Vec<(usize, usize)> {
    pairs_between(set, set).into_iter().filter(|(a, b)| a < b).collect()
}

pub fn pairs_between(first: &Set, second: &Set) -> Vec<(usize, usize)> {
    let others: Vec<_> = (0..second.len()).map(|b| second.body(b)).collect();
    let mut pairs = Vec::new();
    for a in 0..first.len() {
        let body = first.body(a);
        pairs.extend((0..others.len()).filter(|&b| body.depth(others[b]) > 0.0).map(|b| (a, b)));
    }
    pairs
}

pub fn sorted_pairs(contacts: &[Contact]) -> Vec<(usize, usize)> {
    let mut pairs: Vec<_> = contacts.iter().map(|c| (c.a.get(), c.b.get())).collect();
    pairs.sort_unstable();
    pairs
}

pub fn contact_bits(contacts: &[Contact]) -> Vec<[u32; 5]> {
    let bits = |c: &Contact| {
        [c.a.into(), c.b.into(), c.normal.x.to_bits(), c.normal.y.to_bits(), c.depth.to_bits()]
    };
    contacts.iter().map(bits).collect()
}

/// The depth is the shortest way out, and moving by it along the normal does get out.
pub fn assert_way_out(contact: &Contact, a: Rounded, b: Rounded) {
    let depth = a.depth(b);
    let slack = 1e-5 * (depth + a.radius + b.radius) + 1e-30;
    assert!((f64::from(contact.depth) - depth).abs() <= slack, "{contact:?} is not {depth} deep");
    assert!((contact.normal.length() - 1.0).abs() < 1e-5, "{contact:?}");
    let moved = b.moved([contact.normal.x, contact.normal.y].map(|n| f64::from(n) * depth));
    assert!(
        a.depth(moved) <= slack + 1e-14 * b.min[0].abs().max(b.min[1].abs()),
        "{contact:?} {a:?} {b:?}"
    );
}

pub fn each_strategy() -> impl Iterator<Item = Detector> {
    Strategy::ALL.iter().map(|&strategy| Detector::new(strategy))
}

pub fn at_each_level(detector: &Detector) -> impl Iterator<Item = Detector> {
    SimdLevel::available().map(|level| {
        let mut detector = detector.clone();
        detector.set_simd(level).unwrap();
        detector
    })
}
