//! PageRank of a random graph, with a sparse matrix-vector product written as a kernel.

use std::time::Instant;

use glarray::{Context, Kernel};

const PAGES: usize = 50_000;
const LINKS_PER_PAGE: usize = 6;
const STEPS: usize = 30;

fn main() -> glarray::Result<()> {
    // The links into each page. Pages with low numbers get more of them.
    let mut random = fastrand::Rng::with_seed(1);
    let mut incoming = vec![Vec::new(); PAGES];
    for from in (0..PAGES as i32).flat_map(|page| [page; LINKS_PER_PAGE]) {
        incoming[random.usize(..PAGES).min(random.usize(..PAGES))].push(from);
    }
    let longest = incoming.iter().map(Vec::len).max().unwrap_or(0);

    // Compressed sparse rows: page `i` has `counts[i]` entries of `sources`, from `ends[i] - counts[i]`.
    let ctx = Context::new()?;
    let counts = ctx.upload(&incoming.iter().map(|links| links.len() as i32).collect::<Vec<_>>())?;
    let (ends, sources) = (ctx.cumsum(&counts, 0)?, ctx.upload(&incoming.concat())?);
    let step = Kernel::builder()
        .input::<f32>("rank")
        .input::<i32>("count")
        .input::<i32>("end")
        .input::<i32>("sources")
        .uniform::<i32>("longest")
        .uniform::<f32>("share")
        .uniform::<f32>("base")
        .body(
            "float sum = 0.0;
             for (int k = 0; k < longest; k++) {
                 if (k >= count) break;
                 sum += rank.at(sources.at(end - count + k));
             }
             return base + share*sum;",
        )
        .build(&ctx)?;

    let start = Instant::now();
    let call = step
        .call()
        .arg("count", &counts)
        .arg("end", &ends)
        .arg("sources", &sources)
        .arg("longest", longest as i32);
    let call = call.arg("share", 0.85 / LINKS_PER_PAGE as f32).arg("base", 0.15 / PAGES as f32);
    let ranks = call.iterate("rank", &ctx.full(&[PAGES], 1.0 / PAGES as f32)?, STEPS)?;
    let total = ctx.reduce_sum(&ranks)?;
    println!(
        "{STEPS} steps over {} links in {:.2?} on {}",
        sources.len(),
        start.elapsed(),
        ctx.info().renderer
    );
    println!("the ranks sum to {total:.5}");

    let best = ctx.argsort(&ctx.map(&ranks, "-x")?)?.slice(0, ..5)?;
    for (page, rank) in best.to_vec()?.into_iter().zip(ctx.gather(&ranks, &best)?.to_vec()?) {
        println!("page {page:5}: {rank:.3e}");
    }
    Ok(())
}
