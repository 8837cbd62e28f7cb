//! The host's name and system, and how much memory it can spare.

/// Slurm's name for this node where there is one, since that is what an admin drains, and
/// otherwise the system's.
pub fn name() -> String {
    let node = std::env::var_os("SLURMD_NODENAME").filter(|name| !name.is_empty());
    node.unwrap_or_else(gethostname::gethostname).to_string_lossy().into_owned()
}

/// The operating system and the processor's architecture, for a bug report.
pub fn system() -> String {
    format!("{}, {}", platform::system(), std::env::consts::ARCH)
}

/// What is taken to be free where the system does not say. Even a small board has this much.
const CAUTIOUS_BYTES: u64 = 512 << 20;

/// As [`available_bytes`], with a cautious figure in place of an unknown one.
pub fn spare_bytes() -> u64 {
    available_bytes().unwrap_or(CAUTIOUS_BYTES)
}

/// The bytes that this process could still take without swapping or passing a cgroup's limit or
/// Windows' commit limit; `None` where the system does not say.
pub fn available_bytes() -> Option<u64> {
    platform::available_bytes()
}

#[cfg(target_os = "linux")]
mod platform {
    use std::{fs, path::Path};

    /// Where a version of cgroups keeps its figures.
    struct Cgroups {
        mount: &'static str,
        limit_files: &'static [&'static str],
        usage_file: &'static str,
        /// The key in `memory.stat` for the part of the usage that is only cache.
        cache_key: &'static str,
    }

    const V2: Cgroups = Cgroups {
        mount: "sys/fs/cgroup",
        limit_files: &["memory.max", "memory.high"],
        usage_file: "memory.current",
        cache_key: "inactive_file",
    };
    const V1: Cgroups = Cgroups {
        mount: "sys/fs/cgroup/memory",
        limit_files: &["memory.limit_in_bytes"],
        usage_file: "memory.usage_in_bytes",
        cache_key: "total_inactive_file",
    };

    pub fn available_bytes() -> Option<u64> {
        available_under(Path::new("/"))
    }

    pub fn system() -> String {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        let kernel = format!("Linux {}", read("/proc/sys/kernel/osrelease").trim());
        match read("/etc/os-release").lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")) {
            Some(distribution) => format!("{}, {kernel}", distribution.trim_matches('"')),
            None => kernel,
        }
    }

    /// The number that follows `key` at the start of a line. The key may be empty.
    fn field(path: &Path, key: &str) -> Option<u64> {
        let text = fs::read_to_string(path).ok()?;
        text.lines()
            .find_map(|line| line.strip_prefix(key)?.split_whitespace().next()?.parse().ok())
    }

    /// The version and the group in a line of `/proc/self/cgroup`, if it governs memory.
    fn memory_group(line: &str) -> Option<(Cgroups, &str)> {
        match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => Some((V2, group)),
            [_, controllers, group] if controllers.split(',').any(|name| name == "memory") => {
                Some((V1, group))
            }
            _ => None,
        }
    }

    fn available_under(root: &Path) -> Option<u64> {
        let meminfo = root.join("proc/meminfo");
        // Old kernels and some sandboxes have only the second, which leaves out the cache.
        let host_kib = field(&meminfo, "MemAvailable:").or_else(|| field(&meminfo, "MemFree:"));
        let mut rooms = Vec::from_iter(host_kib.map(|kib| kib * 1024));
        let membership = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
        for (version, group) in membership.lines().filter_map(memory_group) {
            // Every ancestor's limit binds, and in a container only the mount's root is visible.
            for group in Path::new(group.trim_start_matches('/')).ancestors() {
                let folder = root.join(version.mount).join(group);
                let cache = field(&folder.join("memory.stat"), version.cache_key).unwrap_or(0);
                let usage = field(&folder.join(version.usage_file), "").unwrap_or(0);
                let used = usage.saturating_sub(cache);
                let limits =
                    version.limit_files.iter().filter_map(|name| field(&folder.join(name), ""));
                rooms.extend(limits.map(|limit| limit.saturating_sub(used)));
            }
        }
        // A cgroup's limit may be far above the host's memory, so alone it can only lower the guess.
        rooms.into_iter().min().filter(|&room| host_kib.is_some() || room < super::CAUTIOUS_BYTES)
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
        fn a_silent_host_is_not_taken_for_a_boundless_one() {
            assert_eq!(available(&[("proc/meminfo", "MemFree: 7 kB\n")]), Some(7168));
            let under = |limit| {
                available(&[
                    ("proc/meminfo", ""),
                    ("proc/self/cgroup", "4:memory:/\n"),
                    ("sys/fs/cgroup/memory/memory.limit_in_bytes", limit),
                ])
            };
            assert_eq!(under("9223372036854771712"), None);
            assert_eq!(under("9000"), Some(9000));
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

#[cfg(windows)]
mod platform {
    use windows_sys::{
        Wdk::System::SystemServices::RtlGetVersion,
        Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX, OSVERSIONINFOW},
    };

    pub fn system() -> String {
        let size = size_of::<OSVERSIONINFOW>() as u32;
        let mut version = OSVERSIONINFOW { dwOSVersionInfoSize: size, ..Default::default() };
        // `GetVersionEx` would tell a program without a manifest that this is Windows 8.
        // SAFETY: the structure states its own size.
        unsafe { RtlGetVersion(&mut version) };
        let OSVERSIONINFOW { dwMajorVersion, dwMinorVersion, dwBuildNumber, .. } = version;
        format!("Windows {dwMajorVersion}.{dwMinorVersion}.{dwBuildNumber}")
    }

    pub fn available_bytes() -> Option<u64> {
        let size = size_of::<MEMORYSTATUSEX>() as u32;
        let mut memory = MEMORYSTATUSEX { dwLength: size, ..Default::default() };
        // SAFETY: the structure states its own size.
        let is_known = unsafe { GlobalMemoryStatusEx(&mut memory) } != 0;
        // Windows never promises more than memory and the paging file can hold. What is left of
        // that, the commit limit, can be less than the free memory, and other programs fail at it.
        is_known
            .then(|| memory.ullAvailPhys.min(memory.ullAvailPageFile).min(memory.ullAvailVirtual))
    }
}

#[cfg(not(any(target_os = "linux", windows)))]
mod platform {
    pub fn system() -> String {
        sysinfo::System::long_os_version().unwrap_or(std::env::consts::OS.into())
    }

    pub fn available_bytes() -> Option<u64> {
        let mut system = sysinfo::System::new();
        system.refresh_memory();
        // On a Mac, sysinfo's own "available" is 0 in some versions, and counts pages that are in
        // use in others. Its "used" is the active, wired and compressed pages.
        let used = system.used_memory();
        (used > 0).then(|| system.total_memory().saturating_sub(used))
    }
}
