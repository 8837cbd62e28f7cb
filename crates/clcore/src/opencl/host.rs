//! How much memory the host can spare.

/// The bytes that this process could still take without swapping or passing a cgroup's limit;
/// `None` where the system does not say.
pub fn available_bytes() -> Option<u64> {
    platform::available_bytes()
}

#[cfg(target_os = "linux")]
mod platform {
    use std::{fs, path::Path};

    /// Where a version of cgroups is mounted, and its names for the limits, the use, and the part
    /// of the use that is only cache.
    struct Cgroups(&'static str, &'static [&'static str], &'static str, &'static str);

    const V2: Cgroups =
        Cgroups("sys/fs/cgroup", &["memory.max", "memory.high"], "memory.current", "inactive_file");
    const V1: Cgroups = Cgroups(
        "sys/fs/cgroup/memory",
        &["memory.limit_in_bytes"],
        "memory.usage_in_bytes",
        "total_inactive_file",
    );

    pub fn available_bytes() -> Option<u64> {
        available_under(Path::new("/"))
    }

    fn field(path: &Path, key: &str) -> Option<u64> {
        let text = fs::read_to_string(path).ok()?;
        text.lines()
            .find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok())
    }

    fn available_under(root: &Path) -> Option<u64> {
        let mut rooms = Vec::from_iter(
            field(&root.join("proc/meminfo"), "MemAvailable:").map(|kib| kib * 1024),
        );
        for line in fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default().lines() {
            let (Cgroups(mount, limits, used, cache), group) = match line
                .splitn(3, ':')
                .collect::<Vec<_>>()[..]
            {
                [_, "", group] => (V2, group),
                [_, controllers, group] if controllers.split(',').any(|name| name == "memory") => {
                    (V1, group)
                }
                _ => continue,
            };
            // Every ancestor's limit binds, and in a container only the mount's root is visible.
            for group in Path::new(group.trim_start_matches('/')).ancestors() {
                let folder = root.join(mount).join(group);
                let cache = field(&folder.join("memory.stat"), cache).unwrap_or(0);
                let used = field(&folder.join(used), "").unwrap_or(0).saturating_sub(cache);
                let limits = limits.iter().filter_map(|name| field(&folder.join(name), ""));
                rooms.extend(limits.map(|limit| limit.saturating_sub(used)));
            }
        }
        rooms.into_iter().min()
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        fn available(files: &[(&str, &str)]) -> Option<u64> {
            let root = tempfile::tempdir().unwrap();
            for (name, text) in
                [("proc/meminfo", "MemFree: 1 kB\nMemAvailable: 1000 kB\n")].iter().chain(files)
            {
                let path = root.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            }
            available_under(root.path())
        }

        #[test]
        fn without_a_limit_the_host_decides() {
            let files = [("proc/self/cgroup", "0::/\n"), ("sys/fs/cgroup/memory.max", "max\n")];
            assert_eq!(available(&files), Some(1_024_000));
        }

        #[test]
        fn a_parent_cgroup_v2_binds_and_its_cache_is_free() {
            let files = [
                ("proc/self/cgroup", "0::/lab/job\n"),
                ("sys/fs/cgroup/lab/job/memory.max", "max\n"),
                ("sys/fs/cgroup/lab/memory.max", "5000\n"),
                ("sys/fs/cgroup/lab/memory.current", "3000\n"),
                ("sys/fs/cgroup/lab/memory.stat", "anon 2000\ninactive_file 1000\n"),
            ];
            assert_eq!(available(&files), Some(3000));
        }

        #[test]
        fn a_container_sees_cgroup_v1_at_the_root() {
            let files = [
                ("proc/self/cgroup", "5:cpu:/x\n4:memory:/docker/abc\n"),
                ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n"),
                ("sys/fs/cgroup/memory/memory.usage_in_bytes", "2000\n"),
            ];
            assert_eq!(available(&files), Some(7000));
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub fn available_bytes() -> Option<u64> {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        Some(system.available_memory()).filter(|&bytes| bytes > 0)
    }
}
