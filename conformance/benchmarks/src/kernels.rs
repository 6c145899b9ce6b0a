//! Runs the programs of `kernels/` under drygpu and under its peers.

use std::error::Error;
use std::process::Command;

use crate::plot::Chart;
use crate::{Outcome, output};

/// The side of the work, and a smaller one for what is very slow.
const SIDES: [&str; 2] = ["2048", "512"];
const ONE_CORE: &[&str] = &["taskset", "-c", "0"];
const TWO_CORES: &[&str] = &["taskset", "-c", "0,1"];

/// The name and the figures of each line that a program prints.
type Lines = Vec<(String, Vec<f64>)>;

fn run(words: &[&[&str]]) -> Result<Lines, Box<dyn Error>> {
    let words = words.concat();
    let text = output(Command::new(words[0]).args(&words[1..]).env("CUDA_CACHE_DISABLE", "1"))?;
    let rows = text.lines().filter_map(|line| line.split_once('\t'));
    rows.map(|(name, rest)| Ok((name.to_owned(), rest.split('\t').map(str::parse).collect::<Result<_, _>>()?)))
        .collect()
}

fn over_loops(kernels: &Lines) -> Vec<f64> {
    kernels.iter().map(|(_, seconds)| seconds[0] / seconds[1]).collect()
}

/// How many times as long each kernel takes in the first run.
fn over(first: &Lines, second: &Lines) -> Vec<f64> {
    first.iter().zip(second).map(|(first, second)| first.1[0] / second.1[0]).collect()
}

fn print_table<'a>(names: &[String], series: impl IntoIterator<Item = &'a (&'a str, Vec<f64>)>) {
    println!("| | {} | Geometric mean |\n|---|{}", names.join(" | "), "--:|".repeat(names.len() + 1));
    for (name, ratios) in series {
        let mean = (ratios.iter().map(|it| it.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let cells: String =
            (0..names.len()).map(|at| ratios.get(at).map_or(" |".into(), |it| format!(" {it:.2}× |"))).collect();
        println!("| {name} |{cells} {mean:.2}× |");
    }
}

/// With `plot`, NVIDIA's driver and compute-sanitizer run too.
pub(crate) fn compare(drygpu: &str, folder: &str, plot: Option<&str>) -> Outcome {
    let (times, simulated) = (&format!("{folder}/times"), &[drygpu, "exec", "--strict", "--"]);
    let (one, two) =
        (run(&[ONE_CORE, simulated, &[times, SIDES[0]]])?, run(&[TWO_CORES, simulated, &[times, SIDES[0]]])?);
    let (mut series, mut others) = (vec![("drygpu", over_loops(&one))], vec![run(&[ONE_CORE, simulated, &[times]])?]);
    if plot.is_some() {
        for tool in ["racecheck", "memcheck"] {
            series.push((tool, over_loops(&run(&[&["compute-sanitizer", "--tool", tool, times, SIDES[0]]])?)));
        }
        others.push(run(&[&[times]])?);
    }
    let names: Vec<String> = one.iter().map(|it| it.0.clone()).collect();
    print_table(&names, series.iter().chain([&("One core over two", over(&one, &two))]));
    println!("\n| Measurement | drygpu | NVIDIA's driver |\n|---|--:|--:|");
    for (at, (name, _)) in others[0].iter().enumerate() {
        println!("| {name} |{}", others.iter().map(|it| format!(" {:.1} |", it[at].1[0])).collect::<String>());
    }
    let title = "Time of a checked kernel, over that of a plain loop".to_owned();
    let marks = ["0.001×", "0.01×", "0.1×", "1×", "10×", "100×"];
    let chart = Chart { title, names, lowest: 0.001, marks, series };
    Ok(plot.map_or(Ok(()), |path| std::fs::write(path, chart.svg()))?)
}

/// The same kernels as SPIR-V, beside their PTX and beside Oclgrind with no checks, all on one core.
pub(crate) fn spirv(drygpu: &str, folder: &str) -> Outcome {
    let [times, portable, spirv, source] =
        ["times", "portable", "kernels.spv", "kernels.cuh"].map(|it| format!("{folder}/{it}"));
    let simulate =
        |words: &[&str]| run(&[ONE_CORE, &[drygpu, "exec", "--strict", "--machine", "2xintel", "--"], words]);
    let ptx = run(&[ONE_CORE, &[drygpu, "exec", "--strict", "--", &times, SIDES[0]]])?;
    let (large, small) = (simulate(&[&portable, SIDES[0], &spirv])?, simulate(&[&portable, SIDES[1], &spirv])?);
    let oclgrind = run(&[ONE_CORE, &["oclgrind", "--num-threads", "1", &portable, SIDES[1], &source]])?;
    let series = [
        ("PTX over the loop", over_loops(&ptx)),
        ("SPIR-V over PTX", over(&large, &ptx)),
        ("Oclgrind over SPIR-V", over(&oclgrind, &small)),
    ];
    print_table(&ptx.iter().map(|it| it.0.clone()).collect::<Vec<_>>(), &series);
    Ok(())
}
