//! Goes through every scene and strategy, and checks the answers against plain loops.

use hitgrid::Strategy;
use hitgrid::scenes::SceneKind;

use crate::arcade::{Result, expect, mark_frame};
use crate::rules::{Sandbox, Settings};

pub fn run() -> Result {
    let mut sandbox = Sandbox::new(Settings { count: 1_000, ..Settings::default() })?;
    let mut totals = [0; 3];
    for _ in SceneKind::ALL {
        let mut agrees = true;
        for _ in Strategy::ALL {
            sandbox.change(sandbox.settings.turned([1, 0, 0, 1]))?;
            sandbox.step()?;
            mark_frame();
            let contacts = sandbox.world.contacts().len();
            let found = [contacts, sandbox.on_ray()?.len(), sandbox.in_probe()?.len()];
            agrees &= found == count_one_by_one(&sandbox)?;
            totals.iter_mut().zip(found).for_each(|(total, count)| *total += count);
        }
        expect(&format!("every strategy is right on {}", sandbox.settings.scene), agrees)?;
        sandbox.change(sandbox.settings.turned([0, 1, 0, 0]))?;
    }
    expect("contacts, the ray and the shape all found something", !totals.contains(&0))?;
    sandbox.change(sandbox.settings.turned([0, 0, 2, 0]))?;
    expect("the body count changes", sandbox.world.len() == 20_000)?;
    let [contacts, on_ray, in_shape] = totals;
    println!("sandbox: {contacts} contacts, {on_ray} bodies on the ray, {in_shape} in the shape");
    Ok(())
}

/// The contacts, the bodies on the ray and those in the shape, with no index.
fn count_one_by_one(sandbox: &Sandbox) -> Result<[usize; 3]> {
    let probe = sandbox.probe.at(sandbox.probe_position)?;
    let bodies: Vec<_> = sandbox.world.bodies().map(|body| (body, body.bounds())).collect();
    let [mut contacts, mut on_ray, mut in_shape] = [0; 3];
    for (index, &(body, bounds)) in bodies.iter().enumerate() {
        let placed = body.shape().at(body.pose())?;
        for (other, _) in bodies[..index].iter().filter(|(_, other)| other.overlaps(bounds)) {
            let can_meet = body.mask().intersects(other.layers());
            contacts += usize::from(can_meet && placed.overlaps(other.shape().at(other.pose())?));
        }
        on_ray += usize::from(placed.cast_ray(sandbox.ray())?.is_some());
        in_shape += usize::from(placed.overlaps(probe));
    }
    Ok([contacts, on_ray, in_shape])
}

#[test]
fn the_scripted_run_ends_as_it_should() -> Result {
    run()
}
