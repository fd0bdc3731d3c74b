//! The chart of frame time against body count.

use std::error::Error;

use plotters::prelude::*;

use crate::bench::figures::grouped;
use crate::bench::measure::Timing;
use crate::failure::Failure;
use crate::search::Method;

const SIZE: (u32, u32) = (900, 420);
/// A logarithmic axis has no place for a time of zero.
const LEAST_MS: f64 = 1e-6;

/// An SVG element with a line for each method, on logarithmic axes.
pub fn time_against_bodies(methods: &[Method], timings: &[Timing]) -> Result<String, Failure> {
    let mut svg = String::new();
    draw(&mut svg, methods, timings)
        .map_err(|error| Failure::Data(format!("cannot draw the report's chart: {error}")))?;
    Ok(svg)
}

fn point(timing: &Timing) -> (f64, f64) {
    (timing.bodies.max(1) as f64, timing.frame_ms.max(LEAST_MS))
}

/// An axis range, from the power of ten below the values to a little above them.
fn axis(values: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
    let (least, most) = values.fold((f64::MAX, 0.0f64), |(low, high), v| (low.min(v), high.max(v)));
    10f64.powf(least.log10().floor())..most * 2.0
}

fn draw(svg: &mut String, methods: &[Method], timings: &[Timing]) -> Result<(), Box<dyn Error>> {
    let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
    let points = || timings.iter().map(point);
    let (bodies, times) = (axis(points().map(|p| p.0)), axis(points().map(|p| p.1)));
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(72)
        .build_cartesian_2d(bodies.log_scale(), times.log_scale())?;
    chart
        .configure_mesh()
        .x_desc("bodies")
        .y_desc("milliseconds a frame")
        .label_style(("sans-serif", 17))
        .light_line_style(BLACK.mix(0.04))
        .x_label_formatter(&|bodies| grouped(bodies.round() as usize))
        .y_label_formatter(&|&ms| (ms as f32).to_string())
        .draw()?;
    for &method in methods {
        let [red, green, blue] = super::color(method);
        let style = RGBColor(red, green, blue).filled().stroke_width(2);
        let own = timings.iter().filter(|timing| timing.method == method).map(point);
        chart
            .draw_series(LineSeries::new(own, style).point_size(3))?
            .label(method.name())
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .label_font(("sans-serif", 17))
        .background_style(WHITE)
        .draw()?;
    Ok(area.present()?)
}
