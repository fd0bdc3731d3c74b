//! A small picture of a scene or recording.

use hitgrid::draw::{Painter, Role, Svg};
use hitgrid::scenes::{Columns, Scene, ShapesScene};
use hitgrid::{Detector, World};

use crate::bench::figures::grouped;
use crate::bench::subject::{SceneName, Subject};
use crate::engine::Engine;
use crate::failure::Failure;
use crate::picture::View;
use crate::search::{Method, Searcher};
use crate::sketch::Sketch;

const PIXELS: u32 = 304;
/// Scenes are drawn with few enough bodies to tell apart.
const SCENE_BODIES: usize = 400;
const SHAPES_BODIES: usize = 100;
/// Of a recording's frame, a sample of at most this many is drawn.
const MOST_DRAWN: usize = 20_000;

/// An SVG element and its caption.
pub fn thumbnail(subject: Subject, engine: Engine) -> Result<(String, String), Failure> {
    match subject {
        Subject::Scene(SceneName::Plain(kind), settings) => {
            let scene = Scene::new(kind, settings.bodies.min(SCENE_BODIES), settings.seed)?;
            let mut detector = Detector::default();
            let contacts = scene.contacts(&mut detector)?;
            let caption = format!("At {} bodies", scene.columns().len());
            Ok(paint(scene.columns(), caption, |painter| {
                match scene.targets() {
                    Some(targets) => {
                        painter.bodies(scene.bodies(), &[]).bodies(targets.into(), &[])
                    }
                    None => painter.bodies(scene.bodies(), contacts),
                };
            }))
        }
        Subject::Scene(SceneName::Shapes, settings) => {
            let scene = ShapesScene::new(settings.bodies.min(SHAPES_BODIES), settings.seed)?;
            let mut world = World::new();
            world.insert_many(&scene.bodies())?;
            world.update()?;
            let (xs, ys) = scene.positions();
            let circles = Columns::Circles([xs, ys, &vec![1.0; xs.len()]]);
            Ok(paint(circles, format!("At {} bodies", xs.len()), |painter| {
                painter.world(&world);
            }))
        }
        Subject::File(_) => unreachable!("the report draws a file's busiest part"),
        Subject::Part(part) => {
            let frame = part.busiest_frame().expect("a timed recording has a frame");
            let step = frame.len().div_ceil(MOST_DRAWN);
            let sample = part.subset(std::slice::from_ref(frame), |body, _| body % step == 0);
            let mut searcher = Searcher::new(engine, Method::Detector(Default::default()), false)?;
            let sketch = Sketch::of(&mut searcher, &sample, &sample.frames[0])?;
            let (drawn, all) = (grouped(sample.most_bodies()), grouped(frame.len()));
            let caption = format!("{drawn} of the busiest frame's {all} bodies{}", sketch.remark);
            Ok(paint(sketch.columns(), caption, |painter| sketch.paint(painter)))
        }
    }
}

fn paint(columns: Columns, caption: String, draw: impl FnOnce(&mut Painter)) -> (String, String) {
    let view = View::of(columns);
    let mut svg = Svg::with_size(view.square(), PIXELS);
    let area = svg.view();
    draw(Painter::new(&mut svg, area).hide(Role::Contact).hide(Role::Region));
    (svg.to_string(), caption + view.remark())
}
