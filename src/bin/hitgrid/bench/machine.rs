//! Describes the machine that a benchmark ran on. The `targets` benchmark shares this file.

use std::env::consts::{ARCH, OS};

/// The processor, its cores and the system.
pub fn describe() -> String {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let processor = processor().unwrap_or_else(|| "an unnamed processor".into());
    format!("{processor} ({ARCH} {OS}, cores available: {cores})")
}

fn processor() -> Option<String> {
    let name = match OS {
        "windows" => std::env::var("PROCESSOR_IDENTIFIER").ok()?,
        "macos" => {
            let mut sysctl = std::process::Command::new("/usr/sbin/sysctl");
            String::from_utf8(sysctl.args(["-n", "machdep.cpu.brand_string"]).output().ok()?.stdout)
                .ok()?
        }
        _ => {
            let info = std::fs::read_to_string("/proc/cpuinfo").ok()?;
            info.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.into()
        }
    };
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}
