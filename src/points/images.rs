//! A set of points with sizes or in a periodic cell, laid out for a search in open space.
//!
//! The points are moved into the cell, and joined by their images that lie within reach of its faces.
//! All are sorted into classes of size, so that a few large ones do not widen every search. Each class
//! is a section of the cell list. A place is a block's number times its width, plus a lane.

use super::block::PointBlock;
use super::cell::{Shift, Strain, dot, scaled_sum};
use super::input::{Points, extent};
use super::lattice::Lattice;
use super::reach::SetSizes;
use super::real::greater;
use super::real::{SimdScalar, WIDTH};
use super::rows::{CellList, CellListBuilder, SectionKind};
use crate::error::Error;
use crate::fault::Fault;
use crate::profile::zone;
use crate::scratch::{keep_headroom, room, room_of};
use crate::simd::Isa;

/// Each class has sizes down to half of its largest, except for the last.
const CLASSES: usize = 12;
/// A set may have this many images, and this many more for each point.
const MOST_IMAGES: usize = 1 << 25;
const MOST_IMAGES_PER_POINT: usize = 8;

/// Refuses a search that would need too many images, or shifts that cannot be counted.
pub fn check_images<const D: usize>(
    lattice: &Lattice<D>,
    points: usize,
    reach: f64,
    magnitude: f64,
) -> Result<(), Error> {
    let most = MOST_IMAGES + MOST_IMAGES_PER_POINT * points;
    if lattice.images_within(reach) * points as f64 > most as f64 {
        return Err(Error::argument("cutoff")(Fault::TooMany("periodic images", most)));
    }
    lattice
        .check_magnitude(if points == 0 { 0.0 } else { magnitude + reach })
        .map_err(Error::argument("cell"))
}

/// How to lay a set out.
pub struct Layout<'a, const D: usize> {
    pub isa: Isa,
    pub lattice: &'a Lattice<D>,
    pub kinds: &'a [SectionKind],
    /// How far from a point of a size its neighbors may be: among its like, and at most.
    pub reaches: &'a dyn Fn(f64) -> [f64; 2],
}

#[derive(Debug)]
pub struct Images<T, const D: usize> {
    /// These are by id: each point as it was given, its size, and the shift that moves it into the cell.
    given: Vec<[T; D]>,
    pub given_sizes: Vec<T>,
    homes: Vec<Shift<D>>,
    /// These are by place: the shift from the point in the cell, and its size now and when sorted.
    shifts: Vec<Shift<D>>,
    pub sizes: Vec<T>,
    pub sorted_sizes: Vec<T>,
    /// For each place, the id, and the shift from the point as it was given.
    pub placed: Vec<(u32, Shift<D>)>,

    fractions: Vec<[f64; D]>,
    classes: [Vec<u32>; CLASSES],
    /// The section that is being made: each image's id and shift, and its position.
    members: Vec<(u32, Shift<D>)>,
    columns: [Vec<T>; D],
}

impl<T, const D: usize> Default for Images<T, D> {
    fn default() -> Self {
        let (given, given_sizes, homes, shifts, sizes, sorted_sizes, fractions, classes, members) =
            Default::default();
        Self {
            given,
            given_sizes,
            homes,
            shifts,
            sizes,
            sorted_sizes,
            placed: Vec::new(),
            fractions,
            classes,
            members,
            columns: std::array::from_fn(|_| Vec::new()),
        }
    }
}

impl<T: SimdScalar, const D: usize> Images<T, D> {
    #[inline(always)]
    pub fn given(&self, id: u32) -> [f64; D] {
        self.given[id as usize].map(T::into)
    }

    fn copy(&mut self, points: Points<'_, T, D>, sizes: SetSizes<'_, T>) {
        let len = points.len();
        let (given, given_sizes) =
            (room_of(&mut self.given, len, [T::ZERO; D]), room(&mut self.given_sizes, len));
        for id in 0..len {
            (given[id], given_sizes[id]) = (points.record(id).at, sizes.get(id));
        }
    }

    pub fn sort(
        &mut self,
        layout: &Layout<'_, D>,
        points: Points<'_, T, D>,
        sizes: SetSizes<'_, T>,
        builder: &mut CellListBuilder<T, D>,
        list: &mut CellList<T, D>,
    ) {
        zone!("images");
        let (lattice, len) = (layout.lattice, points.len());
        self.copy(points, sizes);
        let homes = room_of(&mut self.homes, len, [0; D]);
        if lattice.is_open() {
            homes.fill([0; D]);
        } else {
            let fractions = room_of(&mut self.fractions, len, [0.0; D]);
            for ((given, shift), fractions) in self.given.iter().zip(homes).zip(fractions) {
                let home = lattice.home(given.map(T::into));
                (*shift, *fractions) = (home.shift, home.fractions);
            }
        }
        self.classes.iter_mut().for_each(Vec::clear);
        let largest = sizes.largest.into().to_bits();
        for id in 0..len {
            let halvings = largest.saturating_sub(self.given_sizes[id].into().abs().to_bits())
                >> (f64::MANTISSA_DIGITS - 1);
            self.classes[(halvings as usize).min(CLASSES - 1)].push(id as u32);
        }
        self.classes.iter_mut().for_each(keep_headroom);
        list.clear(len);
        for &kind in
            layout.kinds.iter().filter(|&&kind| kind == SectionKind::Home || !lattice.is_open())
        {
            for class in 0..CLASSES {
                let largest = self.list_members(layout, kind, class);
                if !self.members.is_empty() {
                    self.add_section(layout, (kind, largest), builder, list);
                }
            }
        }
        let places = list.blocks().len() * WIDTH;
        // One more stands for the padding of lists.
        room(&mut self.sizes, places + 1)
            .iter_mut()
            .zip(&self.sorted_sizes[..places])
            .for_each(|(size, &sorted)| *size = sorted);
    }

    /// Lists one class's images of one kind, and returns the largest size among them.
    fn list_members(&mut self, layout: &Layout<'_, D>, kind: SectionKind, class: usize) -> f64 {
        let (lattice, mut largest) = (layout.lattice, 0.0f64);
        self.members.clear();
        for &id in &self.classes[class] {
            largest = greater(self.given_sizes[id as usize].into(), largest);
        }
        if kind == SectionKind::Home {
            self.members.extend(self.classes[class].iter().map(|&id| (id, [0; D])));
        } else if !self.classes[class].is_empty() {
            let [_, reach] = (layout.reaches)(largest);
            for &id in &self.classes[class] {
                let Some(mut range) = lattice.steps_within(self.fractions[id as usize], reach)
                else {
                    continue;
                };
                let is_ahead = kind == SectionKind::Ahead;
                *if is_ahead { &mut range.low[0] } else { &mut range.high[0] } = 0.0;
                range.for_each(|steps| {
                    if if is_ahead { steps > [0.0; D] } else { steps < [0.0; D] } {
                        self.members.push((id, lattice.shift_of(steps)));
                    }
                });
            }
        }
        keep_headroom(&mut self.members);
        largest
    }

    fn add_section(
        &mut self,
        layout: &Layout<'_, D>,
        (kind, largest): (SectionKind, f64),
        builder: &mut CellListBuilder<T, D>,
        list: &mut CellList<T, D>,
    ) {
        let mut columns = self.columns.each_mut().map(|column| room(column, self.members.len()));
        let is_open = layout.lattice.is_open();
        for (at, &(id, shift)) in self.members.iter().enumerate() {
            let mut image = self.given[id as usize];
            if !is_open {
                let shift = added(self.homes[id as usize], shift);
                image = layout.lattice.image(image.map(T::into), shift).map(T::nearest_to);
            }
            columns.iter_mut().zip(image).for_each(|(column, along)| column[at] = along);
        }
        let (columns, first) = (columns.map(|column| &*column), list.blocks().len());
        let points = Points {
            columns,
            bounds: columns.map(|column| extent(layout.isa, column, T::INFINITY)),
        };
        builder.append(layout.isa, points, (layout.reaches)(largest)[0], (kind, largest), list);
        let places = list.blocks().len() * WIDTH;
        let (shifts, sizes) =
            (room_of(&mut self.shifts, places, [0; D]), room(&mut self.sorted_sizes, places));
        let placed = room_of(&mut self.placed, places, (0, [0; D]));
        for (block, place) in
            list.blocks_mut()[first..].iter_mut().zip((first * WIDTH..).step_by(WIDTH))
        {
            sizes[place..place + WIDTH].fill(T::ZERO);
            for lane in 0..block.points().len() {
                let (id, shift) = self.members[block.ids[lane] as usize];
                let home = if is_open { [0; D] } else { self.homes[id as usize] };
                (block.ids[lane], shifts[place + lane]) = (id, shift);
                (sizes[place + lane], placed[place + lane]) =
                    (self.given_sizes[id as usize], (id, added(home, shift)));
            }
        }
    }

    /// Moves each image to where its point is now. Returns false if a point has moved against the cell
    /// and grown by more than `allowance` in all.
    pub fn refresh(
        &mut self,
        (lattice, strain): (&Lattice<D>, Strain<D>),
        (points, sizes): (Points<'_, T, D>, SetSizes<'_, T>),
        (blocks, list): (&mut [PointBlock<T, D>], &CellList<T, D>),
        allowance: f64,
    ) -> bool {
        zone!("renew");
        self.copy(points, sizes);
        for (number, (block, sorted)) in blocks.iter_mut().zip(list.blocks()).enumerate() {
            for (lane, &id) in sorted.points().iter().enumerate() {
                let (place, given) = (number * WIDTH + lane, self.given(id));
                self.sizes[place] = self.given_sizes[id as usize];
                let mut image =
                    lattice.image(given, added(self.homes[id as usize], self.shifts[place]));
                if number < list.home_blocks {
                    let room = allowance
                        - (self.sizes[place].into() - self.sorted_sizes[place].into()).max(0.0);
                    let expected = strain.apply(sorted.point(lane).map(T::into));
                    let is_near = |image: [f64; D]| {
                        let moved = scaled_sum(image, expected, -1.0);
                        room >= 0.0 && dot(moved, moved) <= room * room
                    };
                    if !is_near(image) {
                        // The caller may have wrapped it.
                        self.homes[id as usize] = lattice
                            .shift_of(lattice.nearest_step(scaled_sum(given, expected, -1.0)));
                        image = lattice.image(given, self.homes[id as usize]);
                        if !is_near(image) {
                            return false;
                        }
                    }
                }
                self.placed[place].1 = added(self.homes[id as usize], self.shifts[place]);
                block
                    .at
                    .iter_mut()
                    .zip(image)
                    .for_each(|(column, along)| column[lane] = T::nearest_to(along));
            }
        }
        true
    }
}

#[inline(always)]
fn added<const D: usize>(a: Shift<D>, b: Shift<D>) -> Shift<D> {
    std::array::from_fn(|axis| a[axis] + b[axis])
}
