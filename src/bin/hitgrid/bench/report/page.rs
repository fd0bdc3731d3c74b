//! The report's HTML.

use super::thumbnail::thumbnail;
use super::{Trial, advice};
use crate::bench::figures::{grouped, milliseconds};
use crate::bench::machine;
use crate::bench::measure::Timing;
use crate::bench::subject::Subject;
use crate::bench::summary::conditions;
use crate::engine::Engine;
use crate::failure::Failure;
use crate::search::Method;

const STYLE: &str = include_str!("style.css");

/// The first trial is the main one, which the advice and the chart are about.
pub fn render(trials: &[Trial], chart: &str, engine: Engine) -> Result<String, Failure> {
    let main = &trials[0];
    let name = escaped(main.subject.name());
    let (pick, reason) = advice::pick(&main.timings);
    let pick = if pick == Method::Points { "the point search" } else { pick.name() };
    let about_points = about_points(main.subject);
    let (machine, conditions) = (escaped(&machine::describe()), conditions(&main.timings[0]));
    let version = env!("CARGO_PKG_VERSION");
    let build = if cfg!(debug_assertions) { "a <b>debug build</b>, far slower than" } else { "" };
    let smaller = match main.subject {
        Subject::Scene(..) => "The scene is scaled to each size.",
        _ => "Smaller sizes are slices of the recording, cut along x.",
    };
    let by_scene = by_scene(trials);
    let details =
        trials.iter().map(|trial| details(trial, engine)).collect::<Result<String, _>>()?;
    Ok(format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hitgrid benchmark: {name}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>hitgrid benchmark</h1>
<p class="advice">For {name}, pick <b>{pick}</b>. {reason}</p>
<p>Machine: {machine}.<br>hitgrid {version}, {build} a release build; {conditions}.</p>
<p class="quiet">A frame runs from handing over the positions to having every contact. Times are in
milliseconds, and are medians over the frames after the first.{about_points}</p>
<h2>Frame time against body count</h2>
<p class="quiet">On {name}. {smaller} Both axes are logarithmic.</p>
{chart}
<h2>Strategies by scene</h2>
<p class="quiet">The fastest is in bold. Each row's bars have their own scale.</p>
{by_scene}
<h2>Time by phase, and the slow frames</h2>
<p class="quiet">{} broad phase &nbsp; {} narrow phase &nbsp; {} the rest of the frame.
99 frames in 100 are no slower than the 99th percentile; with under 100 frames, it is the slowest.</p>
{details}</body>
</html>
"#,
        swatch("broad"),
        swatch("narrow"),
        swatch("other"),
    ))
}

fn about_points(subject: Subject) -> String {
    let Some(description) = subject.description() else { return String::new() };
    let job = match description.options.within {
        Some(cutoff) => format!("the pairs less than {cutoff} apart with their offsets"),
        None if description.suits_strategies() => return String::new(),
        None => "the contacts".into(),
    };
    let strategies = match description.options.within.filter(|_| description.suits_strategies()) {
        Some(cutoff) => format!("The strategies run on circles of radius {}.", cutoff / 2.0),
        None => "The strategies work only in 2D, in an upright cell.".into(),
    };
    format!(
        "\n<b>points</b> is the point search, which lists {job}. Its broad phase is its sort, and its narrow phase \
         is its search. {strategies}"
    )
}

fn swatch(class: &str) -> String {
    format!(r#"<span class="bar {class}" style="width:10px"></span>"#)
}

fn percent(part: f64, whole: f64) -> String {
    format!("{:.1}%", if whole > 0.0 { 100.0 * part.max(0.0) / whole } else { 0.0 })
}

fn slowest(timings: &[Timing]) -> f64 {
    timings.iter().map(|t| t.frame_ms.max(t.broad_ms + t.narrow_ms)).fold(0.0, f64::max)
}

fn by_scene(trials: &[Trial]) -> String {
    let mut html = String::from(r#"<table class="by-scene"><tr><th>scene</th>"#);
    html.extend(trials[0].timings.iter().map(|timing| format!("<th>{}</th>", timing.method)));
    html += "<th>pick</th></tr>\n";
    for Trial { subject, timings } in trials {
        html += &format!("<tr><td>{}</td>", escaped(subject.name()));
        for timing in timings {
            let [red, green, blue] = super::color(timing.method);
            let width = percent(0.4 * timing.frame_ms, slowest(timings));
            let tag = if timing.method == advice::fastest(timings).method { "b" } else { "span" };
            html += &format!(
                r#"<td><span class="bar" style="width:{width};background:rgb({red},{green},{blue})"></span> <{tag}>{}</{tag}></td>"#,
                milliseconds(timing.frame_ms)
            );
        }
        html += &format!("<td>{}</td></tr>\n", advice::pick(timings).0);
    }
    html + "</table>"
}

fn details(Trial { subject, timings }: &Trial, engine: Engine) -> Result<String, Failure> {
    let (picture, caption) = thumbnail(*subject, engine)?;
    let (name, first) = (escaped(subject.name()), &timings[0]);
    let [bodies, frames, contacts] = [first.bodies, first.frames, first.contacts].map(grouped);
    let mut html = format!(
        r#"<section class="trial"><figure>{picture}<figcaption>{caption}</figcaption></figure>
<div><h3>{name}</h3>
<p class="quiet">bodies: {bodies}, frames: {frames}, contacts in the last frame: {contacts}</p>
<table><tr><th>strategy</th>"#
    );
    let headings = ["median", "99th percentile", "broad", "narrow"];
    html.extend(headings.map(|heading| format!(r#"<th class="number">{heading}</th>"#)));
    html += "<th>phases</th></tr>\n";
    for &Timing { method, frame_ms, frame_p99_ms, broad_ms, narrow_ms, .. } in timings {
        html += &format!("<tr><td>{method}</td>");
        let times = [frame_ms, frame_p99_ms, broad_ms, narrow_ms].map(milliseconds);
        html.extend(times.map(|time| format!(r#"<td class="number">{time}</td>"#)));
        html += r#"<td class="phases">"#;
        let rest = frame_ms - broad_ms - narrow_ms;
        for (class, time) in [("broad", broad_ms), ("narrow", narrow_ms), ("other", rest)] {
            let width = percent(time, slowest(timings));
            html += &format!(r#"<span class="bar {class}" style="width:{width}"></span>"#);
        }
        html += "</td></tr>\n";
    }
    Ok(html + "</table></div></section>\n")
}

/// Text for the inside of an element.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
