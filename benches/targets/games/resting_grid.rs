//! A world that is mostly at rest, by hand: equal boxes in linked cells, with slides, queries and events.
//! An update looks only at the boxes that were moved.

use hitgrid::Vec2;

const CELL: f32 = 32.0;
pub const HALF: f32 = 6.0;
const NONE: u32 = u32::MAX;

pub struct RestingGrid {
    pub places: Vec<Vec2>,
    /// Two boxes, and whether their overlap began or ended.
    pub events: Vec<(u32, u32, bool)>,
    across: usize,
    first: Vec<u32>,
    next: Vec<u32>,
    touching: Vec<Vec<u32>>,
    moved: Vec<u32>,
    found: Vec<u32>,
}

impl RestingGrid {
    pub fn new(side: f32, places: Vec<Vec2>) -> Self {
        let (across, count) = ((side / CELL) as usize + 1, places.len());
        let (first, next, touching) =
            (vec![NONE; across * across], vec![NONE; count], vec![Vec::new(); count]);
        let mut grid = Self {
            places,
            events: Vec::new(),
            across,
            first,
            next,
            touching,
            moved: (0..count as u32).collect(),
            found: Vec::new(),
        };
        (0..count).for_each(|body| grid.link(body));
        grid
    }

    fn line(&self, along: f32) -> usize {
        ((along / CELL) as usize).min(self.across - 1)
    }

    fn cell(&self, at: Vec2) -> usize {
        self.line(at.y) * self.across + self.line(at.x)
    }

    fn link(&mut self, body: usize) {
        let cell = self.cell(self.places[body]);
        (self.next[body], self.first[cell]) = (self.first[cell], body as u32);
    }

    pub fn place(&mut self, body: usize, at: Vec2) {
        let cell = self.cell(self.places[body]);
        self.places[body] = at;
        self.moved.push(body as u32);
        if cell == self.cell(at) {
            return;
        }
        if self.first[cell] == body as u32 {
            self.first[cell] = self.next[body];
        } else {
            let mut before = self.first[cell] as usize;
            while self.next[before] != body as u32 {
                before = self.next[before] as usize;
            }
            self.next[before] = self.next[body];
        }
        self.link(body);
    }

    #[inline(always)]
    pub fn overlapping(&self, center: Vec2, half: Vec2, mut visit: impl FnMut(usize)) {
        let reach = half + Vec2::new(HALF, HALF);
        for row in self.line(center.y - reach.y)..self.line(center.y + reach.y) + 1 {
            for column in self.line(center.x - reach.x)..self.line(center.x + reach.x) + 1 {
                let mut other = self.first[row * self.across + column];
                while other != NONE {
                    let offset = self.places[other as usize] - center;
                    if offset.x.abs() < reach.x && offset.y.abs() < reach.y {
                        visit(other as usize);
                    }
                    other = self.next[other as usize];
                }
            }
        }
    }

    /// Along x and then along y.
    pub fn slide(&mut self, body: usize, by: Vec2) {
        let mut at = self.places[body];
        for axis in [Vec2::X, Vec2::Y] {
            let wanted = by.dot(axis);
            let mut room = wanted.abs();
            self.overlapping(
                at + axis * (wanted / 2.0),
                Vec2::new(HALF, HALF) + axis * (room / 2.0),
                |other| {
                    let gap = (self.places[other] - at).dot(axis);
                    if other != body && gap * wanted > 0.0 {
                        room = room.min((gap.abs() - 2.0 * HALF).max(0.0));
                    }
                },
            );
            at += axis * room.copysign(wanted);
        }
        self.place(body, at);
    }

    pub fn ray_hits(&self, from: Vec2, way: Vec2) -> bool {
        let mut first = 2.0_f32;
        self.overlapping(from + way * 0.5, Vec2::new(way.x.abs(), way.y.abs()) * 0.5, |other| {
            let offset = self.places[other] - from;
            let [x0, x1, y0, y1] = [
                (offset.x - HALF) / way.x,
                (offset.x + HALF) / way.x,
                (offset.y - HALF) / way.y,
                (offset.y + HALF) / way.y,
            ];
            let enter = x0.min(x1).max(y0.min(y1)).max(0.0);
            if enter < x0.max(x1).min(y0.max(y1)) {
                first = first.min(enter);
            }
        });
        first <= 1.0
    }

    pub fn update(&mut self) {
        self.events.clear();
        let mut found = std::mem::take(&mut self.found);
        while let Some(body) = self.moved.pop() {
            let own = body as usize;
            found.clear();
            self.overlapping(self.places[own], Vec2::new(HALF, HALF), |other| {
                found.extend((other != own).then_some(other as u32))
            });
            for at in (0..self.touching[own].len()).rev() {
                if !found.contains(&self.touching[own][at]) {
                    let other = self.touching[own].swap_remove(at);
                    self.touching[other as usize].retain(|&touched| touched != body);
                    self.events.push((body, other, false));
                }
            }
            for &other in &found {
                if !self.touching[own].contains(&other) {
                    self.touching[own].push(other);
                    self.touching[other as usize].push(body);
                    self.events.push((body, other, true));
                }
            }
        }
        self.found = found;
    }
}
