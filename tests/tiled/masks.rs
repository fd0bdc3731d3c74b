//! Masks against a per-pixel oracle.

use hitgrid::{Aabb, PixelMask};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug)]
struct Picture {
    width: u32,
    height: u32,
    bits: Vec<bool>,
}

impl Picture {
    fn mask(&self) -> PixelMask {
        PixelMask::from_bits(self.width, self.height, &self.bits).unwrap()
    }

    fn solid(&self) -> impl Iterator<Item = (u32, u32)> {
        let indices = (0..self.width * self.height).filter(|&index| self.bits[index as usize]);
        indices.map(|index| (index % self.width, index / self.width))
    }

    fn squares(&self, [left, top]: [f32; 2]) -> impl Iterator<Item = Aabb> {
        let corners = self.solid().map(move |(x, y)| (left + x as f32, top + y as f32));
        corners.map(|(x, y)| Aabb::new([x, y], [x + 1.0, y + 1.0]))
    }
}

/// Widths fall on both sides of a word's end, and densities run from a few specks to a few holes.
fn pictures() -> impl Strategy<Value = Picture> {
    let widths = prop_oneof![1..10_u32, 62..67_u32, 127..131_u32];
    let densities = prop::sample::select(vec![0.004, 0.03, 0.5, 0.97]);
    (widths, 1..6_u32, densities).prop_flat_map(|(width, height, density)| {
        prop::collection::vec(prop::bool::weighted(density), (width * height) as usize)
            .prop_map(move |bits| Picture { width, height, bits })
    })
}

fn halves(range: std::ops::Range<i32>) -> impl Strategy<Value = f32> {
    (range.start * 2..range.end * 2).prop_map(|count| count as f32 / 2.0)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_box_overlaps_exactly_when_it_overlaps_a_pixel(
        picture in pictures(),
        boxes in prop::collection::vec((halves(-4..134), halves(-2..6), halves(0..70), halves(0..3)), 20),
    ) {
        let mask = picture.mask();
        for (x, y, width, height) in boxes {
            let region = Aabb::new([x, y], [x + width + 0.5, y + height + 0.5]);
            let expected = picture.squares([0.0; 2]).any(|pixel| pixel.overlaps(region));
            prop_assert_eq!(mask.overlaps_box(region), expected, "{:?}", region);
        }
    }

    #[test]
    fn a_box_of_no_thickness_overlaps_what_it_is_strictly_inside(
        picture in pictures(), x in halves(-1..66), y in halves(-1..5), length in halves(0..3),
    ) {
        let mask = picture.mask();
        let is_solid = |x: f32, y: f32| x >= 0.0 && y >= 0.0 && mask.is_solid(x as u32, y as u32);
        let is_inside = |x: f32, y: f32| {
            [-0.1, 0.1].iter().all(|dx| [-0.1, 0.1].iter().all(|dy| is_solid(x + dx, y + dy)))
        };
        for (dx, dy) in [(length, 0.0), (0.0, length), (0.0, 0.0)] {
            let mut shares = (1..50).map(|step| step as f32 / 50.0);
            let expected = shares.any(|t| is_inside(x + dx * t, y + dy * t));
            prop_assert_eq!(mask.overlaps_box(Aabb::new([x, y], [x + dx, y + dy])), expected);
        }
    }

    #[test]
    fn masks_overlap_exactly_when_two_pixels_do(
        a in pictures(), b in pictures(),
        offsets in prop::collection::vec((halves(-70..70), halves(-4..4)), 8),
    ) {
        for (x, y) in offsets {
            let expected = b.squares([x, y]).any(|q| a.squares([0.0; 2]).any(|p| p.overlaps(q)));
            prop_assert_eq!(a.mask().overlaps_mask(&b.mask(), [x, y]), expected);
            prop_assert_eq!(b.mask().overlaps_mask(&a.mask(), [-x, -y]), expected);
        }
    }

    #[test]
    fn rectangles_cover_each_solid_pixel_once(picture in pictures()) {
        let mask = picture.mask();
        let mut covered: Vec<_> = mask.rectangles().flat_map(|Aabb { min, max }| {
            (min.y as u32..max.y as u32).flat_map(move |y| (min.x as u32..max.x as u32).map(move |x| (x, y)))
        }).collect();
        covered.sort_by_key(|&(x, y)| (y, x));
        prop_assert_eq!(covered, picture.solid().collect::<Vec<_>>());
        prop_assert_eq!(mask.solid_count(), picture.solid().count());
        prop_assert_eq!(mask.solid_bounds(), picture.squares([0.0; 2]).reduce(Aabb::union));
    }

    #[test]
    fn flips_move_every_pixel(picture in pictures()) {
        let mask = picture.mask();
        let flips = [mask.flipped_horizontally(), mask.flipped_vertically(), mask.flipped_diagonally()];
        for (x, y) in picture.solid() {
            prop_assert!(flips[0].is_solid(picture.width - 1 - x, y));
            prop_assert!(flips[1].is_solid(x, picture.height - 1 - y));
            prop_assert!(flips[2].is_solid(y, x));
        }
        prop_assert!(flips.iter().all(|flip| flip.solid_count() == mask.solid_count()));
    }
}

#[test]
fn every_constructor_gives_the_same_mask() {
    let mask = PixelMask::from_rows(&["#.", " é"]).unwrap();
    assert_eq!(PixelMask::from_bits(2, 2, &[true, false, false, true]).unwrap(), mask);
    assert_eq!(PixelMask::from_alpha(2, 2, &[128, 127, 0, 255], 128).unwrap(), mask);
    let rgba = [[0, 0, 0, 128], [255, 255, 255, 127], [9; 4], [255; 4]];
    assert_eq!(PixelMask::from_rgba(2, 2, rgba.as_flattened(), 128).unwrap(), mask);
}

#[test]
fn equal_rows_merge_into_one_rectangle() {
    let mask = PixelMask::from_fn(200, 90, |x, y| x >= 3 && y >= 10).unwrap();
    assert_eq!(mask.rectangles().collect::<Vec<_>>(), [Aabb::new([3.0, 10.0], [200.0, 90.0])]);
}

#[test]
fn bad_sizes_are_refused_by_name() {
    let (side, area) = (PixelMask::MAX_SIDE, PixelMask::MAX_PIXELS);
    for (outcome, cause) in [
        (PixelMask::from_fn(0, 1, |_, _| true), "width".into()),
        (PixelMask::from_fn(1, u32::MAX, |_, _| true), side.to_string()),
        (PixelMask::from_fn(side, side, |_, _| true), area.to_string()),
        (PixelMask::from_bits(2, 2, &[true; 3]), "length".into()),
        (PixelMask::from_rgba(1, 1, &[0; 5], 1), "length".into()),
        (PixelMask::from_rows(&["##", "#"]), "row".into()),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(&cause), "{message}");
    }
}

#[test]
fn extreme_boxes_and_offsets_are_answered() {
    let mask = PixelMask::from_rows(&["##", "##"]).unwrap();
    assert!(mask.overlaps_box(Aabb::new([f32::NEG_INFINITY; 2], [f32::INFINITY; 2])));
    for far in [f32::NAN, f32::INFINITY, f32::MIN, 1e9] {
        assert!(!mask.overlaps_box(Aabb::new([far, 0.0], [far, 1.0])));
        assert!(!mask.overlaps_mask(&mask, [far, 0.0]));
    }
}
