//! Runs `kernels/times.cu` under drygpu and under its peers.

use std::error::Error;
use std::process::Command;

use crate::plot::Chart;
use crate::{Outcome, output};

/// What the program prints when the words of `command` start it.
fn figures(command: &[&str]) -> Result<Vec<(String, f64)>, Box<dyn Error>> {
    let text = output(Command::new(command[0]).args(&command[1..]).env("CUDA_CACHE_DISABLE", "1"))?;
    let rows = text.lines().filter_map(|line| line.split_once('\t'));
    rows.map(|(name, figure)| Ok((name.to_owned(), figure.parse()?))).collect()
}

/// With `plot`, NVIDIA's driver and compute-sanitizer run too.
pub(crate) fn compare(drygpu: &str, times: &str, plot: Option<&str>) -> Outcome {
    let simulated = [drygpu, "exec", "--strict", "--", times];
    let sanitized = |tool| ["compute-sanitizer", "--tool", tool, times];
    let mut series = vec![("drygpu", figures(&[&simulated[..], &["ratios"]].concat())?)];
    let mut others = vec![figures(&simulated)?];
    if plot.is_some() {
        for tool in ["racecheck", "memcheck"] {
            series.push((tool, figures(&[&sanitized(tool)[..], &["ratios"]].concat())?));
        }
        others.push(figures(&[times])?);
    }
    let names: Vec<String> = series[0].1.iter().map(|it| it.0.clone()).collect();
    let series: Vec<(&str, Vec<f64>)> =
        series.into_iter().map(|(name, rows)| (name, rows.into_iter().map(|it| it.1).collect())).collect();
    println!("| | {} | Geometric mean |\n|---|{}", names.join(" | "), "--:|".repeat(names.len() + 1));
    for (name, ratios) in &series {
        let mean = (ratios.iter().map(|it| it.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let cells: String = ratios.iter().chain([&mean]).map(|it| format!(" {it:.2}× |")).collect();
        println!("| {name} |{cells}");
    }
    println!("\n| Measurement | drygpu | NVIDIA's driver |\n|---|--:|--:|");
    for (at, (name, _)) in others[0].iter().enumerate() {
        println!("| {name} |{}", others.iter().map(|it| format!(" {:.1} |", it[at].1)).collect::<String>());
    }
    let title = "Time of a checked kernel, over that of a plain loop".to_owned();
    let marks = ["0.001×", "0.01×", "0.1×", "1×", "10×", "100×"];
    let chart = Chart { title, names, lowest: 0.001, marks, series };
    Ok(plot.map_or(Ok(()), |path| std::fs::write(path, chart.svg()))?)
}
