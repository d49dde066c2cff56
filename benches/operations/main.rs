//! Times each operation through the public API, on every tier. `cargo bench -- WORD` runs the rows
//! whose names hold the word.

mod algorithms;
mod core;
mod grids;
#[path = "../support/timing.rs"]
mod timing;
mod types;

use glarray::{Context, Element, GpuArray, Result, Tier};

/// One timed call. It submits its work, and need not wait for it.
type Work = Box<dyn FnMut() -> Result<()>>;

struct Table {
    contexts: Vec<Context>,
}

impl Table {
    /// `prepare` uploads a row's data, untimed, and gives the work to time.
    fn row(&self, name: &str, prepare: impl Fn(Context) -> Result<Work>) {
        if !timing::is_selected(name) {
            return;
        }
        print!("| {name:44} |");
        for ctx in &self.contexts {
            let mut work = prepare(ctx.clone()).expect("the row's data uploads");
            let time =
                timing::milliseconds(|| work().expect("the row runs"), || ctx.finish().expect("it finishes"));
            print!(" {time:9.3} |");
        }
        println!();
    }

    /// A row that works on one array.
    fn on<T: Element, R>(
        &self,
        name: &str,
        data: &dyn Fn() -> Vec<T>,
        shape: &[usize],
        work: fn(&Context, &GpuArray<T>) -> Result<R>,
    ) where
        R: 'static,
    {
        self.row(name, |ctx| {
            let array = ctx.upload_shaped(&data(), shape)?;
            Ok(Box::new(move || work(&ctx, &array).map(drop)))
        });
    }
}

fn main() -> Result<()> {
    let best = Context::new()?;
    println!("{} ({}), milliseconds\n", best.info().renderer, best.info().version);
    let tiers = [Tier::Es31, Tier::Es3, Tier::Es2].into_iter().filter(|&tier| tier <= best.info().tier);
    let table =
        Table { contexts: tiers.map(|tier| Context::builder().tier(tier).build()).collect::<Result<_>>()? };
    let heads: String = table.contexts.iter().map(|ctx| format!(" {:>9} |", ctx.info().tier)).collect();
    println!("| {:44} |{heads}\n|---|{}", "Work", "--:|".repeat(table.contexts.len()));
    core::rows(&table);
    types::rows(&table);
    grids::rows(&table);
    algorithms::rows(&table);
    Ok(())
}
