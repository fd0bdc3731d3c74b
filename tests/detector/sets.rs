//! Seeded sets of bodies, mixed from the arrangements that break broad phases.

use crate::oracle::Set;
pub use crate::random::Random;

/// A set of one to three groups, each with its own place, scale and arrangement.
pub fn awkward(random: &mut Random, is_boxes: bool, count: usize) -> Set {
    let groups = 1 + random.below(3);
    let mut rows = Vec::new();
    for group in 0..groups {
        let count = (count + group) / groups;
        let origin = [(); 2].map(|()| random.pick(&[0.0, 0.0, 0.0, 0.0, -37.5, 1e4, -1e7, 9e8]));
        let scale = random.pick(&[1.0, 1.0, 1.0, 16.0, 0.3, 1e-4, 1e-12, 1e4]);
        let side = (count as f32).sqrt() * random.pick(&[1.0, 2.0, 2.0, 10.0]);
        let arrangement = random.below(9);
        for _ in 0..count {
            let [x, y, width, height] = one_body(random, arrangement, side).map(|v| v * scale);
            let [x, y] = [origin[0] + x, origin[1] + y];
            let row =
                if is_boxes { [x, y, x + width, y + height] } else { [x, y, width / 2.0, 0.0] };
            rows.push(row.map(|value: f32| value.clamp(-1e9, 1e9)));
        }
    }
    Set { is_boxes, ..Set::boxes(rows) }
}

fn one_body(random: &mut Random, arrangement: usize, side: f32) -> [f32; 4] {
    let (x, y) = ((random.unit() - 0.5) * side, (random.unit() - 0.5) * side);
    match arrangement {
        // Edges on whole numbers: exact touching, coincident bodies and cell boundaries.
        0 => [x.round(), y.round(), random.pick(&[0.0, 1.0, 2.0]), random.pick(&[0.0, 1.0, 4.0])],
        1 => [x, y, 0.5 / (random.unit() + 1e-4).sqrt(), 0.5 / (random.unit() + 1e-4).sqrt()],
        2 => [x * side / 4.0, 0.0, 1.0, 1.0],
        3 => [0.0, y * side / 4.0, 1.0, 1.0],
        4 => random.pick(&[[x, y, 0.1, side / 4.0], [x, y, 0.1, 0.1], [x, y, 2.0, 0.1]]),
        5 if random.below(100) == 0 => [x, -1e9, random.pick(&[1.0, 1e9]), 2e9],
        6 => [x, y, 0.0, 0.0],
        7 if random.below(20) == 0 => [1.0, 1.0, 1.0, 1.0],
        _ => [x, y, 1.0, 1.0],
    }
}
