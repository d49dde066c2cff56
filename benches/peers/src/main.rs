//! Times glarray beside its peers in one run, and prints how many times faster it is than each.
//!
//! `cargo run --release --manifest-path benches/peers/Cargo.toml [-- WORD]` runs the rows whose
//! names hold the word. `PEERS_LOG2` sets the large size; the default is 24.

mod algorithms;
mod filters;
mod streaming;
#[path = "../../support/timing.rs"]
mod timing;
mod wgpu_peer;

use std::hint::black_box;

use glarray::Context;

/// A peer's name, one run of its work, and how to wait for that work.
type Peer<'a> = (&'a str, &'a mut dyn FnMut(), &'a dyn Fn());

/// For a peer on the CPU, whose work is done when it returns.
fn no_wait() {}

fn row<R>(ctx: &Context, name: &str, mut work: impl FnMut() -> glarray::Result<R>, peers: &mut [Peer]) {
    if !timing::is_selected(name) {
        return;
    }
    let own = timing::milliseconds(|| drop(black_box(work().unwrap())), || ctx.finish().unwrap());
    print!("| {name:40} | {own:8.3} |");
    for (peer, work, wait) in peers {
        let time = timing::milliseconds(work, wait);
        print!(" {peer} {time:.3} ({:.2}x) |", time / own);
    }
    println!();
}

fn main() -> glarray::Result<()> {
    let ctx = Context::new()?;
    let info = ctx.info();
    println!(
        "glarray on {} ({}), tier {}; {} CPU threads",
        info.renderer,
        info.version,
        info.tier,
        rayon::current_num_threads()
    );
    println!("Milliseconds. In brackets, the peer's time over glarray's.");
    let log2 = std::env::var("PEERS_LOG2").map_or(24, |text| text.parse().expect("PEERS_LOG2 is a number"));
    streaming::rows(&ctx, log2)?;
    streaming::rows(&ctx, 10)?;
    filters::rows(&ctx)?;
    algorithms::rows(&ctx)
}
