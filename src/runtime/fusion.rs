//! When pending work is computed inside the pass that reads it, and when it is stored first.

use std::rc::Rc;

use super::array::Node;
use super::{Argument, Array, Device, Job};
use crate::error::Result;
use crate::lang::Reads;

/// The most kernels in one pass. This also bounds every recursion over pending work.
const MAX_STEPS: usize = 64;
/// The most operations fused for each element. Beyond this, memory traffic no longer matters.
const MAX_COST: u64 = 4096;
/// The most loop trips fused for each element.
const MAX_FUSED_TRIPS: u64 = 512;
/// The deepest nesting in a kernel that is fused, whose trace is stacked on its reader's.
const MAX_FUSED_DEPTH: usize = 32;
/// Work that costs less to repeat than a trip through memory does.
const CHEAP_COST: u64 = 24;
/// Fused code is traced again for each read, so even code that folds away has a cost.
const STATEMENTS_PER_COST: u64 = 64;

/// The size of a job together with the pending work under it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Footprint {
    steps: usize,
    /// Stored arrays, each of which takes a texture unit and is kept alive.
    inputs: usize,
    pub cost: u64,
    pub trips: u64,
    /// Whether any of it reads neighbours or has an edge, and so runs best on its own layout.
    is_stencil: bool,
    /// Whether any of it reads more than one element of an array.
    gathers: bool,
}

impl Footprint {
    fn of_kernel(job: &Job) -> Self {
        let is_stencil =
            job.arrays().any(|(.., reads)| reads.as_neighbour) || job.study.code.source.edge.is_some();
        let gathers = is_stencil || job.arrays().any(|(.., reads)| reads.by_index);
        let cost = job.profile.cost.max(job.profile.statements / STATEMENTS_PER_COST);
        Self { steps: 1, inputs: 0, cost, trips: job.profile.trips, is_stencil, gathers }
    }

    fn add(&mut self, other: Self, copies: u64) {
        self.steps += other.steps;
        self.inputs += other.inputs;
        self.cost = self.cost.saturating_add(other.cost.saturating_mul(copies));
        self.trips = self.trips.saturating_add(other.trips.saturating_mul(copies));
        self.is_stencil |= other.is_stencil;
        self.gathers |= other.gathers;
    }

    fn is_cheap(&self) -> bool {
        self.cost <= CHEAP_COST && self.inputs <= 1 && !self.gathers
    }
}

const STORED: Footprint =
    Footprint { steps: 0, inputs: 1, cost: 0, trips: 0, is_stencil: false, gathers: false };

impl Job {
    /// Whether `input`, the pending work of `array`, is computed inside this job's pass.
    /// `is_aligned` tells whether this job is itself computed at the target's own position.
    pub(super) fn fuses(&self, array: &Array, input: &Job, reads: &Reads, is_aligned: bool) -> bool {
        let footprint = &input.footprint;
        let is_gathered = reads.as_neighbour || reads.by_index;
        let is_read_once = if is_gathered { self.reads_once } else { array.len() == self.shape.count() };
        if footprint.trips > MAX_FUSED_TRIPS
            || input.study.code.main.depth > MAX_FUSED_DEPTH
            || (footprint.is_stencil
                && (self.block != [1, 1] || is_gathered || !is_aligned || input.shape != self.shape))
        {
            return false;
        }
        if footprint.is_cheap() && (footprint.inputs == 0 || self.reads_once) {
            return true;
        }
        // A result that is wanted a second time is likely to be wanted a third.
        !array.node.was_fused.get() && (is_read_once || (footprint.is_cheap() && !reads.by_index))
    }

    /// Runs pending inputs now until what stays pending is small enough.
    pub(super) fn bound_footprint(&mut self, device: &Device) -> Result<()> {
        let own = Footprint::of_kernel(self);
        let fits = |footprint: &Footprint| {
            footprint.steps <= MAX_STEPS
                && footprint.inputs <= device.info.max_inputs
                && (footprint.cost <= MAX_COST || self.reads_once)
        };
        self.footprint = loop {
            // Adding up the inputs is quick, but counts twice whatever two of them share.
            let mut footprint = own;
            for (array, _, reads) in self.arrays() {
                footprint.add(array.pending().map_or(STORED, |job| job.footprint), self.copies(reads));
            }
            if !fits(&footprint) {
                footprint = own;
                self.count_inputs(&mut footprint, 1, &mut Vec::new());
            }
            if fits(&footprint) || !self.store_largest_input()? {
                break footprint;
            }
        };
        Ok(())
    }

    /// How many times an input read in this way would be computed for each element.
    fn copies(&self, reads: &Reads) -> u64 {
        if reads.as_neighbour || reads.by_index { self.profile.reads.max(1) } else { 1 }
    }

    fn count_inputs(&self, footprint: &mut Footprint, copies: u64, seen: &mut Vec<*const Node>) {
        for (array, _, reads) in self.arrays() {
            // Readers share a result only where they want it at one position.
            let is_shared = !reads.as_neighbour && !reads.by_index;
            if is_shared && seen.contains(&Rc::as_ptr(&array.node)) {
                continue;
            }
            let (job, copies) = (array.pending(), copies.saturating_mul(self.copies(reads)));
            match job {
                Some(job) if is_shared => {
                    footprint.add(Footprint::of_kernel(&job), copies);
                    job.count_inputs(footprint, copies, seen);
                }
                job => footprint.add(job.map_or(STORED, |job| job.footprint), copies),
            }
            seen.extend(is_shared.then_some(Rc::as_ptr(&array.node)));
        }
    }

    /// Runs the largest pending input. Tells whether there was one.
    pub(super) fn store_largest_input(&self) -> Result<bool> {
        let pending = self.arrays().filter_map(|(array, ..)| Some((array, array.pending()?.footprint)));
        let largest =
            pending.max_by_key(|(_, footprint)| (footprint.steps + footprint.inputs, footprint.cost));
        largest.map_or(Ok(false), |(array, _)| array.eval().map(|()| true))
    }

    /// An upper bound on the loop trips of one invocation, with all that may be fused into it.
    pub(super) fn trips(&self) -> u64 {
        let of_argument = |arg: &Argument| match arg {
            Argument::Array(array) => {
                array.pending().map_or(0, |job| job.footprint.trips).min(MAX_FUSED_TRIPS)
            }
            Argument::Combiner(study) => study.profile(&|_| None).map_or(0, |profile| profile.trips),
            _ => 0,
        };
        let inner: u64 = self.args.iter().map(of_argument).sum();
        self.profile.trips.saturating_add(inner.saturating_mul(self.profile.reads.max(1)))
    }

    /// Whether the device might refuse this job. If so it runs at once, so that the call that
    /// asked for it gets the error.
    pub(super) fn may_be_refused(&self, device: &Device) -> bool {
        !device.info.has_exact_floats
            || self.footprint.inputs > device.info.max_inputs
            || self.profile.trips > device.loop_trips
            || self.args.len() > device.gl.caps.uniform_vectors / 2
    }
}
