//! Times glarray beside its peers in one run, and prints how many times faster it is than each.
//!
//! `cargo run --release --manifest-path benches/peers/Cargo.toml [-- WORD]` runs the rows whose
//! names hold the word. `PEERS_LOG2` sets the large size, 24 by default, and `PEERS_SIDE` the side
//! of the large matmul, 512. `--features burn` adds Burn.

#[cfg(feature = "burn")]
mod burn_peer;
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
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect("a number"));
    streaming::rows(&ctx, setting("PEERS_LOG2", 24), setting("PEERS_SIDE", 512) as usize)?;
    streaming::rows(&ctx, 10, 32)?;
    filters::rows(&ctx)
}
