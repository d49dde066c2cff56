//! Measuring rows, and printing them.

use std::cell::RefCell;
use std::collections::HashMap;

use glarray::{Context, Result, Tier};

use crate::timing::{is_selected, milliseconds, values};

/// A row is left out on a tier where its last, smaller size says that one run would take longer.
const LONGEST_MILLISECONDS: f64 = 6000.0;

/// A context, and the costs in milliseconds that floors are made of.
pub struct Bench {
    pub ctx: Context,
    call: f64,
    per_byte: f64,
    per_operation: f64,
}

/// What a row must do at least.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// Read and written.
    pub bytes: usize,
    /// Multiplications and additions.
    pub operations: usize,
}

pub struct Row<'a> {
    /// The operation and the element type.
    pub work: String,
    pub shape: &'a [usize],
    pub demand: Demand,
    /// For a streaming operation, a plain map's time for each byte on this tier.
    pub map_per_byte: Option<&'a dyn Fn(usize) -> f64>,
    /// Runs it once on the context with this index. It need not wait.
    pub gpu: &'a mut dyn FnMut(usize) -> Result<()>,
    pub cpu: &'a mut dyn FnMut(),
}

pub struct Table {
    pub benches: Vec<Bench>,
    /// Each line, after its gap.
    lines: RefCell<Vec<(f64, String)>>,
    /// The last elements and time of each work on each tier.
    last: RefCell<HashMap<(String, usize), (usize, f64)>>,
}

impl Bench {
    fn new(ctx: Context) -> Result<Self> {
        const LEN: usize = 1 << 24;
        let mut bench = Self { ctx, call: 0.0, per_byte: 0.0, per_operation: 0.0 };
        let ctx = &bench.ctx;
        let many = ctx.upload(bytemuck::cast_slice::<f32, u32>(&values(LEN)))?;
        let copy = bench.time(|| ctx.map(&many, "x")?.eval());
        // Each call reads the one before, so that a driver cannot merge them.
        let mut one = ctx.upload(&[1u32])?;
        let call = bench.time(|| {
            one = ctx.map(&one, "x")?;
            one.eval()
        });
        let chains =
            "vec4 v = vec4(1, 2, 3, 4) * x; for (int k = 0; k < 512; k++) v = v*v.yzwx + 0.125; dot(v, v)";
        let small = ctx.full(&[LEN >> 8], 0.1f32)?;
        small.eval()?;
        let arithmetic = bench.time(|| ctx.map(&small, chains)?.eval());
        (bench.call, bench.per_byte, bench.per_operation) =
            (call, copy / (8 * LEN) as f64, arithmetic / (16 * LEN) as f64);
        Ok(bench)
    }

    pub fn time(&self, mut work: impl FnMut() -> Result<()>) -> f64 {
        milliseconds(|| work().expect("the row runs"), || self.ctx.finish().expect("the row finishes"))
    }

    fn floor(&self, Demand { bytes, operations }: Demand) -> f64 {
        self.call + (bytes as f64 * self.per_byte).max(operations as f64 * self.per_operation)
    }
}

impl Table {
    pub fn new() -> Result<Self> {
        let best = Context::new()?.info().clone();
        println!(
            "{} ({}); the CPU peers have {} threads\n",
            best.renderer,
            best.version,
            rayon::current_num_threads()
        );
        let named: Vec<Tier> = std::env::args().filter_map(|word| word.parse().ok()).collect();
        let tiers = [Tier::Es31, Tier::Es3, Tier::Es2].into_iter();
        let tiers = tiers.filter(|tier| *tier <= best.tier && (named.is_empty() || named.contains(tier)));
        let benches: Vec<Bench> =
            tiers.map(|tier| Bench::new(Context::builder().tier(tier).build()?)).collect::<Result<_>>()?;
        for Bench { ctx, call, per_byte, per_operation } in &benches {
            let [copy, peak] = [per_byte, per_operation].map(|time| 1e-6 / time);
            println!(
                "- {}: a call takes {call:.3} ms, a copy moves {copy:.1} GB/s, and the peak is {peak:.1} GFLOP/s",
                ctx.info().tier
            );
        }
        Ok(Self { benches, lines: RefCell::default(), last: RefCell::default() })
    }

    pub fn measure(&self, Row { work, shape, demand, map_per_byte, gpu, cpu }: Row) {
        let sides: Vec<String> = shape.iter().map(usize::to_string).collect();
        let (name, len) = (format!("{work}, {}", sides.join("x")), shape.iter().product::<usize>());
        if !is_selected(&name) {
            return;
        }
        let (mut line, mut gaps) = (format!("| {name} | {} |", digits(milliseconds(cpu, || {}))), Vec::new());
        for (index, bench) in self.benches.iter().enumerate() {
            let last = self.last.borrow().get(&(work.clone(), index)).copied();
            if last.is_some_and(|(before, time)| {
                time > 10.0 && time * len as f64 / before as f64 > LONGEST_MILLISECONDS
            }) {
                line += " not run | | |";
                continue;
            }
            let time = bench.time(|| gpu(index));
            self.last.borrow_mut().insert((work.clone(), index), (len, time));
            gaps.push(time / bench.floor(demand));
            let against_map =
                map_per_byte.map(|map| format!("{:.1}", time / demand.bytes as f64 / map(index)));
            line += &format!(
                " {} | {:.1} | {} |",
                digits(time),
                gaps[gaps.len() - 1],
                against_map.unwrap_or_default()
            );
        }
        eprintln!("{line}");
        self.lines.borrow_mut().push((gaps.first().copied().unwrap_or(f64::MAX), line));
    }

    pub fn print_worst_first(self) {
        let heads: String =
            self.benches.iter().map(|bench| format!(" {} | gap | map |", bench.ctx.info().tier)).collect();
        println!("\n| Work | CPU |{heads}\n|---|--:|{}", "--:|".repeat(3 * self.benches.len()));
        let mut lines = self.lines.into_inner();
        lines.sort_by(|a, b| b.0.total_cmp(&a.0));
        lines.iter().for_each(|(_, line)| println!("{line}"));
    }
}

/// Three significant digits.
fn digits(time: f64) -> String {
    format!("{time:.*}", (2.0 - time.log10().floor()).clamp(0.0, 4.0) as usize)
}
