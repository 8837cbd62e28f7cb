//! Each cause, as the facts that it leaves.

use std::{fs, io::ErrorKind};

use serde_json::json;

use super::{
    diagnose,
    drivers::{Alone, Driver},
    facts::{self, DeviceFacts, Facts, Gpu, Node, POCL, PlatformFacts, Vendor},
};

fn device(id: &str, name: &str, kind: &str, pci: Option<&str>) -> DeviceFacts {
    let identity = json!({ "id": id, "name": name, "platform": name, "type": kind, "driver": "1", "pci": pci });
    DeviceFacts { identity: serde_json::from_value(identity).unwrap(), fault: None }
}

fn driver(library: &str) -> Driver {
    Driver {
        file: Some("/etc/x.icd".into()),
        library: library.into(),
        alone: Alone::Lists { platforms: 1, devices: 1 },
    }
}

fn platform(name: &str, devices: usize) -> PlatformFacts {
    PlatformFacts { name: name.into(), devices, error: None }
}

fn node(path: &str, error: Option<ErrorKind>) -> Node {
    Node { path: path.into(), error }
}

/// A machine with a working PoCL, and a GPU of `vendor` on the bus that nothing serves.
fn with_pocl_and(vendor: Option<Vendor>) -> Facts {
    Facts {
        loader: Some("/usr/lib/libOpenCL.so.1".into()),
        system_driver_files: 1,
        drivers: vec![driver("libpocl.so.2")],
        platforms: vec![platform(POCL, 1)],
        devices: vec![device("0:0", "AMD EPYC", "cpu", None)],
        gpus: Vec::from_iter(vendor.map(|vendor| Gpu { address: "0000:01:00.0".into(), vendor })),
        ..Facts::default()
    }
}

#[track_caller]
fn assert_first(facts: &Facts, code: &str, fix: &str) {
    let findings = diagnose::all(facts);
    assert!(
        findings.first().is_some_and(|first| first.code == code && first.fix.contains(fix)),
        "{findings:#?}"
    );
}

#[test]
fn a_healthy_machine_with_odd_settings_gets_no_alarm() {
    let mut facts = with_pocl_and(Some(Vendor::Nvidia));
    facts.devices.push(device("1:0", "NVIDIA H100", "gpu", Some("0000:01:00.0")));
    facts.gpus.push(Gpu { address: "0000:02:00.0".into(), vendor: Vendor::Nvidia });
    facts.platforms.push(platform("rusticl", 0));
    facts.loader = Some("/usr/local/cuda/lib64/libOpenCL.so.1".into());
    facts.variables.extend([
        ("CUDA_VISIBLE_DEVICES", "0".into()),
        ("OCL_ICD_FILENAMES", "libnvidia-opencl.so.1".into()),
    ]);
    facts.nodes.push(node("/dev/dri/renderD128", Some(ErrorKind::PermissionDenied)));
    facts.nvidia_library_loads = true;
    facts.in_container = true;
    assert!(diagnose::all(&facts).is_empty(), "{:#?}", diagnose::all(&facts));
}

#[test]
fn no_loader() {
    assert_first(
        &Facts { loader_error: Some("not found".into()), ..Facts::default() },
        "no_loader",
        "ocl-icd",
    );
}

#[test]
fn no_driver_suggests_the_one_for_the_gpu() {
    assert_first(&Facts::default(), "no_driver", "pocl");
    assert_first(
        &Facts { gpus: with_pocl_and(Some(Vendor::Intel)).gpus, ..Facts::default() },
        "no_driver",
        "intel-opencl-icd",
    );
}

#[test]
fn a_driver_that_does_not_load() {
    let mut facts = with_pocl_and(None);
    facts.drivers.push(Driver {
        alone: Alone::DoesNotLoad("libLLVM.so: not found".into()),
        ..driver("libx.so")
    });
    assert_first(&facts, "driver_does_not_load", "--reinstall");
}

#[test]
fn overrides_that_hide_a_gpu_or_are_ignored() {
    for (name, code) in [
        ("OCL_ICD_VENDORS", "stale_override"),
        ("OPENCL_VENDOR_PATH", "stale_override"),
        ("OCL_ICD_FILENAMES", "ignored_override"),
    ] {
        let facts = Facts {
            variables: [(name, "/old".into())].into(),
            system_driver_files: 2,
            ..with_pocl_and(Some(Vendor::Amd))
        };
        assert_first(&facts, code, &format!("unset {name}"));
    }
}

#[test]
fn a_conda_loader() {
    let loader = Some("/opt/conda/lib/libOpenCL.so.1".into());
    let facts = Facts { loader, platforms: vec![], devices: vec![], ..with_pocl_and(None) };
    assert_first(&facts, "foreign_loader", "OCL_ICD_VENDORS=/etc/OpenCL/vendors");
}

#[test]
fn a_node_that_is_not_writable() {
    let nodes = vec![node("/dev/kfd", Some(ErrorKind::PermissionDenied))];
    assert_first(
        &Facts { nodes, ..with_pocl_and(Some(Vendor::Amd)) },
        "permission_denied",
        "stat -c %G /dev/kfd",
    );
}

#[test]
fn rusticl_is_off() {
    for (vendor, name) in [(Vendor::Amd, "=radeonsi"), (Vendor::Intel, "=iris")] {
        assert_first(
            &Facts { platforms: vec![platform("rusticl", 0)], ..with_pocl_and(Some(vendor)) },
            "rusticl_off",
            name,
        );
    }
}

#[test]
fn pocl_cannot_write_its_cache() {
    let facts = Facts {
        pocl_needs_cache: true,
        platforms: vec![platform(POCL, 0)],
        devices: vec![],
        ..with_pocl_and(None)
    };
    assert_first(&facts, "pocl_cache", "POCL_CACHE_DIR");
}

#[test]
fn nvidia_in_a_container() {
    assert_first(
        &Facts { nvidia_library_loads: true, ..with_pocl_and(Some(Vendor::Nvidia)) },
        "nvidia_icd_missing",
        "nvidia.icd",
    );
}

#[test]
fn nvidia_after_a_suspend() {
    let mut facts = with_pocl_and(Some(Vendor::Nvidia));
    facts.drivers.push(driver("libnvidia-opencl.so.1"));
    facts.nodes.push(node("/dev/nvidiactl", None));
    assert_first(&facts, "nvidia_uvm", "modprobe nvidia_uvm");
    facts.nodes.push(node("/dev/nvidia-uvm", Some(ErrorKind::Other)));
    assert_first(&facts, "nvidia_uvm", "modprobe nvidia_uvm");
}

#[test]
fn amd_in_a_container() {
    assert_first(
        &Facts { in_container: true, ..with_pocl_and(Some(Vendor::Amd)) },
        "amd_nodes_missing",
        "--device=/dev/kfd",
    );
}

#[test]
fn masked_gpus() {
    for (name, vendor) in
        [("CUDA_VISIBLE_DEVICES", Vendor::Nvidia), ("GPU_DEVICE_ORDINAL", Vendor::Amd)]
    {
        assert_first(
            &Facts { variables: [(name, String::new())].into(), ..with_pocl_and(Some(vendor)) },
            "masked",
            name,
        );
    }
}

#[test]
fn wsl() {
    let kernel_release = "5.15.153.1-microsoft-standard-WSL2".into();
    assert_first(&Facts { kernel_release, ..Facts::default() }, "wsl", "pocl");
}

#[test]
fn a_gpu_that_nothing_serves_even_beside_its_makers_cpu() {
    assert_first(&with_pocl_and(Some(Vendor::Amd)), "gpu_unserved", "mesa-opencl-icd");
}

#[test]
fn twins_are_not_duplicates() {
    let [first, twin, again] = [("0:0", "a"), ("0:1", "b"), ("1:0", "a")]
        .map(|(id, pci)| device(id, "RTX", "gpu", Some(pci)).identity);
    let found = diagnose::duplicates(&[&first, &twin, &again]);
    assert!(found.len() == 1 && found[0].message.contains("0:0 and 1:0"), "{found:?}");
}

#[test]
fn the_bus_scan_finds_gpus_and_passes_over_the_rest() {
    let bus = tempfile::tempdir().unwrap();
    for (address, vendor, class) in
        [("a", "0x10de", "0x030200"), ("b", "0x8086", "0x020000"), ("c", "0x1a03", "0x030000")]
    {
        let folder = bus.path().join(address);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("vendor"), format!("{vendor}\n")).unwrap();
        fs::write(folder.join("class"), format!("{class}\n")).unwrap();
    }
    let found: Vec<_> =
        facts::gpus_in(bus.path()).into_iter().map(|gpu| (gpu.address, gpu.vendor)).collect();
    assert_eq!(found, [("a".to_string(), Vendor::Nvidia)]);
}
