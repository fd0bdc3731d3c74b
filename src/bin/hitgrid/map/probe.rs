//! Testing boxes from a CSV file against a map's tile layers.

use std::collections::{BTreeMap, BTreeSet};

use hitgrid::tiled::{Loader, Map, TileSolid};
use hitgrid::{Aabb, MAX_COORDINATE, Shape, TileFilter, Vec2};

use super::Source;
use super::summary::path_of;
use crate::failure::{Failure, quoted};
use crate::input::Input;
use crate::table::{Column, Request, Table};

const LAYER: Column = Column { name: "layer", aliases: &["layername"] };
const COLUMNS: [Column; 5] = [LAYER, Column::MIN_X, Column::MIN_Y, Column::MAX_X, Column::MAX_Y];
const MAX_PROBES: usize = 10_000_000;
/// How many of the map's layers a message lists.
const LISTED_LAYERS: usize = 12;

struct Probe {
    layer: usize,
    area: Aabb,
}

/// `by_cell` is the map as loaded with whole cells solid. For the precise test, the layers that are
/// probed are loaded again with their opaque pixels solid.
pub fn answer(boxes: &Input, by_cell: Map, source: &Source) -> Result<String, Failure> {
    let probes = read(boxes, &by_cell)?;
    let coarse = overlaps(&probes, &by_cell)?;
    let probed: BTreeSet<_> = probes.iter().map(|probe| probe.layer).collect();
    let loader = probed.into_iter().fold(Loader::new(), |loader, index| {
        loader.layer_solid(by_cell.tile_layers()[index].name(), TileSolid::Alpha)
    });
    drop(by_cell);
    let precise = overlaps(&probes, &source.load(loader)?)?;
    let rows = coarse.into_iter().zip(precise).map(|(coarse, precise)| {
        [["0,0\n", "0,1\n"], ["1,0\n", "1,1\n"]][usize::from(coarse)][usize::from(precise)]
    });
    Ok(["coarse,precise\n"].into_iter().chain(rows).collect())
}

fn overlaps(probes: &[Probe], map: &Map) -> Result<Vec<bool>, Failure> {
    let answers = probes.iter().map(|probe| {
        let changed = || Failure::Data("the map changed while it was being read".into());
        let layer = map.tile_layers().get(probe.layer).ok_or_else(changed)?;
        Ok(layer.tiles().overlaps(&Shape::aabb(probe.area), Vec2::ZERO, TileFilter::ALL)?)
    });
    answers.collect()
}

fn read(boxes: &Input, map: &Map) -> Result<Vec<Probe>, Failure> {
    boxes.expect_last_reading();
    let mut table =
        Table::open(boxes.lines()?, Request { layouts: &[&COLUMNS], ..Request::default() })?;
    let (fields, names) = (table.layout(), LayerNames::of(map));
    let mut probes = Vec::new();
    while table.next_row()? {
        if probes.len() == MAX_PROBES {
            return Err(table.error(format_args!("more rows than the limit of {MAX_PROBES}")));
        }
        let layer = names.find(table.text(fields[0])?, map).map_err(|cause| table.error(cause))?;
        let (mut min, mut max) = ([0.0; 2], [0.0; 2]);
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let (low, high) =
                (table.coordinate(fields[1 + axis])?, table.coordinate(fields[3 + axis])?);
            if low > high {
                return Err(table.error(format_args!("min_{name} is above max_{name}")));
            }
            let origin = map.origin()[axis];
            [min[axis], max[axis]] = rounded_outward(low - origin, high - origin);
        }
        probes.push(Probe { layer, area: Aabb::new(min, max) });
    }
    Ok(probes)
}

/// Rounding outward never crosses an edge that `f32` can hold, so it changes no answer.
fn rounded_outward(low: f64, high: f64) -> [f32; 2] {
    let (near_low, near_high) = (low as f32, high as f32);
    let edges = [
        if f64::from(near_low) > low { near_low.next_down() } else { near_low },
        if f64::from(near_high) < high { near_high.next_up() } else { near_high },
    ];
    edges.map(|edge| edge.clamp(-MAX_COORDINATE, MAX_COORDINATE))
}

/// The tile layers that go by each name, or by each `group/name`.
struct LayerNames(BTreeMap<String, BTreeSet<usize>>);

impl LayerNames {
    fn of(map: &Map) -> Self {
        let mut names = BTreeMap::<_, BTreeSet<_>>::new();
        for (index, layer) in map.tile_layers().iter().enumerate() {
            for name in [layer.name(), &path_of(layer)] {
                names.entry(name.trim().to_owned()).or_default().insert(index);
            }
        }
        Self(names)
    }

    fn find(&self, name: &str, map: &Map) -> Result<usize, String> {
        let layers = map.tile_layers();
        let listed = |indices: &mut dyn Iterator<Item = usize>| {
            let paths = indices.take(LISTED_LAYERS).map(|index| quoted(&path_of(&layers[index])));
            paths.collect::<Vec<_>>().join(", ")
        };
        let Some(found) = self.0.get(name) else {
            let known =
                if layers.is_empty() { "none".into() } else { listed(&mut (0..layers.len())) };
            return Err(format!("there is no tile layer {}; the map has {known}", quoted(name)));
        };
        // A whole path wins over the same name inside a group.
        let mut exact =
            found.iter().filter(|&&index| found.len() == 1 || layers[index].groups().len() == 0);
        match (exact.next(), exact.next()) {
            (Some(&index), None) => Ok(index),
            _ => Err(format!(
                "several tile layers are called {}: {}; name one with its groups, or rename it",
                quoted(name),
                listed(&mut found.iter().copied())
            )),
        }
    }
}
