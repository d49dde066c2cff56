//! A software driver takes its textures from the host. Linux grants it more memory than there is,
//! and then kills the process, so the driver never gets to report that it ran out.

use std::fs::read_to_string;

use crate::error::{Error, Result};

/// Passes wherever the system does not say what is free.
pub(super) fn check_room(bytes: u64) -> Result<()> {
    match [free_in_system(), free_in_container()].into_iter().flatten().min() {
        Some(free) if bytes > free => Err(Error::OutOfMemory(format!(
            "{bytes} more bytes are needed, and the host, whose memory a software driver uses, has {free} free"
        ))),
        _ => Ok(()),
    }
}

fn free_in_system() -> Option<u64> {
    Some(field("/proc/meminfo", "MemAvailable:")? << 10)
}

/// Cached files count against a container's limit too, but make way.
fn free_in_container() -> Option<u64> {
    let limit = field("/sys/fs/cgroup/memory.max", "")?;
    Some(limit.saturating_sub(field("/sys/fs/cgroup/memory.stat", "anon ")?))
}

/// The number after `label`, on the first line that starts with it.
fn field(path: &str, label: &str) -> Option<u64> {
    let text = read_to_string(path).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
