//! The properties, from the Khronos headers and specification. A row is the query's number, its
//! name, its kind, and the OpenCL version or the extensions that bring it. `cl_name:1.2.3` means
//! that extension from that version on, and a name in capitals is a bit that an earlier row must
//! have set. The queries that OpenCL 3.1 made core keep their `_KHR` names, which scripts read.

use super::{Group, Kind, Kind::*, Row, Width::*, names::*};

const COUNT: Kind = Number(Uint, "");

macro_rules! groups {
    ($($title:literal { $($id:literal $name:ident: $kind:expr, $needs:literal;)* })*) => {
        &[$(Group { title: $title, rows: &[$(Row { id: $id, name: stringify!($name), kind: $kind, needs: $needs }),*] }),*]
    };
}

pub const PLATFORM: &[Group] = groups! {
    "Platform" {
        0x0902 CL_PLATFORM_NAME: Text, "1.0";
        0x0903 CL_PLATFORM_VENDOR: Text, "1.0";
        0x0901 CL_PLATFORM_VERSION: Text, "1.0";
        0x0900 CL_PLATFORM_PROFILE: Text, "1.0";
        0x0906 CL_PLATFORM_NUMERIC_VERSION: Version, "3.0 cl_khr_extended_versioning";
        0x0905 CL_PLATFORM_HOST_TIMER_RESOLUTION: Number(Ulong, "ns"), "2.1";
        0x0920 CL_PLATFORM_ICD_SUFFIX_KHR: Text, "cl_khr_icd";
        0x0921 CL_PLATFORM_UNLOADABLE_KHR: Bool, "cl_khr_icd_unloadable";
        0x0908 CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR: Bits(Ulong, PLATFORM_COMMAND_BUFFER), "cl_khr_command_buffer_multi_device";
        0x0909 CL_PLATFORM_SVM_TYPE_CAPABILITIES_KHR: Numbers(Ulong), "cl_khr_unified_svm";
        0x2044 CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: Enums(Uint, MEMORY_HANDLE), "cl_khr_external_memory";
        0x2036 CL_PLATFORM_SEMAPHORE_TYPES_KHR: Enums(Uint, SEMAPHORE), "cl_khr_semaphore";
        0x2037 CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: Enums(Uint, SEMAPHORE_HANDLE), "cl_khr_external_semaphore";
        0x2038 CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: Enums(Uint, SEMAPHORE_HANDLE), "cl_khr_external_semaphore";
        0x0904 CL_PLATFORM_EXTENSIONS: Words(' '), "1.0";
        0x0907 CL_PLATFORM_EXTENSIONS_WITH_VERSION: NamedVersions, "3.0 cl_khr_extended_versioning";
    }
};

pub const DEVICE: &[Group] = groups! {
    "Identity" {
        0x102B CL_DEVICE_NAME: Text, "1.0";
        0x102C CL_DEVICE_VENDOR: Text, "1.0";
        0x1001 CL_DEVICE_VENDOR_ID: Hex(Uint), "1.0";
        0x1000 CL_DEVICE_TYPE: Bits(Ulong, TYPE), "1.0";
        0x102F CL_DEVICE_VERSION: Text, "1.0";
        0x102D CL_DRIVER_VERSION: Text, "1.0";
        0x102E CL_DEVICE_PROFILE: Text, "1.0";
        0x105E CL_DEVICE_NUMERIC_VERSION: Version, "3.0 cl_khr_extended_versioning";
        0x1072 CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: Text, "3.0";
        0x1027 CL_DEVICE_AVAILABLE: Bool, "1.0";
        0x1031 CL_DEVICE_PLATFORM: Handle, "1.0";
        0x106A CL_DEVICE_UUID_KHR: Uuid, "3.1 cl_khr_device_uuid";
        0x106B CL_DRIVER_UUID_KHR: Uuid, "3.1 cl_khr_device_uuid";
        0x106C CL_DEVICE_LUID_VALID_KHR: Bool, "3.1 cl_khr_device_uuid";
        0x106D CL_DEVICE_LUID_KHR: Luid, "3.1 cl_khr_device_uuid";
        0x106E CL_DEVICE_NODE_MASK_KHR: Hex(Uint), "3.1 cl_khr_device_uuid";
        0x410F CL_DEVICE_PCI_BUS_INFO_KHR: Pci, "cl_khr_pci_bus_info";
    }
    "Compiler" {
        0x1028 CL_DEVICE_COMPILER_AVAILABLE: Bool, "1.0";
        0x103E CL_DEVICE_LINKER_AVAILABLE: Bool, "1.2";
        0x103D CL_DEVICE_OPENCL_C_VERSION: Text, "1.1";
        0x105F CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: Version, "cl_khr_extended_versioning";
        0x1066 CL_DEVICE_OPENCL_C_ALL_VERSIONS: NamedVersions, "3.0";
        0x106F CL_DEVICE_OPENCL_C_FEATURES: NamedVersions, "3.0";
        0x4230 CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: Version, "cl_ext_cxx_for_opencl";
        0x105B CL_DEVICE_IL_VERSION: Text, "2.1 cl_khr_il_program";
        0x1061 CL_DEVICE_ILS_WITH_VERSION: NamedVersions, "3.0 cl_khr_extended_versioning";
        0x40E0 CL_DEVICE_SPIR_VERSIONS: Text, "cl_khr_spir";
        0x12B9 CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR: StringAddresses, "3.1 cl_khr_spirv_queries";
        0x12BA CL_DEVICE_SPIRV_EXTENSIONS_KHR: StringAddresses, "3.1 cl_khr_spirv_queries";
        0x12BB CL_DEVICE_SPIRV_CAPABILITIES_KHR: Numbers(Uint), "3.1 cl_khr_spirv_queries";
        0x103F CL_DEVICE_BUILT_IN_KERNELS: Words(';'), "1.2";
        0x1062 CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: NamedVersions, "3.0 cl_khr_extended_versioning";
    }
    "Compute" {
        0x1002 CL_DEVICE_MAX_COMPUTE_UNITS: COUNT, "1.0";
        0x100C CL_DEVICE_MAX_CLOCK_FREQUENCY: Number(Uint, "MHz"), "1.0";
        0x1003 CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: COUNT, "1.0";
        0x1005 CL_DEVICE_MAX_WORK_ITEM_SIZES: Numbers(Size), "1.0";
        0x1005 CL_DEVICE_MAX_WORK_GROUP_SIZES: Numbers(Size), "3.1";
        0x1004 CL_DEVICE_MAX_WORK_GROUP_SIZE: Number(Size, ""), "1.0";
        0x1067 CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: Number(Size, ""), "3.0";
        0x1065 CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: Bool, "3.0";
        0x1068 CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: Bool, "3.0";
        0x105C CL_DEVICE_MAX_NUM_SUB_GROUPS: COUNT, "2.1";
        0x105D CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: Bool, "2.1";
        0x2035 CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR: COUNT, "cl_khr_subgroup_named_barrier";
        0x1017 CL_DEVICE_MAX_PARAMETER_SIZE: Bytes(Size), "1.0";
        0x1029 CL_DEVICE_EXECUTION_CAPABILITIES: Bits(Ulong, EXECUTION), "1.0";
        0x1049 CL_DEVICE_PRINTF_BUFFER_SIZE: Bytes(Size), "1.2";
        0x1025 CL_DEVICE_PROFILING_TIMER_RESOLUTION: Number(Size, "ns"), "1.0";
        0x1076 CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR: Bits(Ulong, KERNEL_CLOCK), "cl_khr_kernel_clock";
        0x2031 CL_DEVICE_TERMINATE_CAPABILITY_KHR: Bits(Ulong, TERMINATE), "cl_khr_terminate_context";
    }
    "Partitioning" {
        0x1043 CL_DEVICE_PARTITION_MAX_SUB_DEVICES: COUNT, "1.2";
        0x1044 CL_DEVICE_PARTITION_PROPERTIES: Enums(Size, PARTITION), "1.2";
        0x1046 CL_DEVICE_PARTITION_TYPE: Enums(Size, PARTITION), "1.2";
        0x1045 CL_DEVICE_PARTITION_AFFINITY_DOMAIN: Bits(Ulong, AFFINITY), "1.2";
        0x1042 CL_DEVICE_PARENT_DEVICE: Handle, "1.2";
        0x1047 CL_DEVICE_REFERENCE_COUNT: COUNT, "1.2";
        0x4055 CL_DEVICE_PARTITION_TYPES_EXT: Enums(Ulong, PARTITION), "cl_ext_device_fission";
        0x4058 CL_DEVICE_PARTITION_STYLE_EXT: Enums(Ulong, PARTITION), "cl_ext_device_fission";
        0x4056 CL_DEVICE_AFFINITY_DOMAINS_EXT: Enums(Ulong, AFFINITY_EXT), "cl_ext_device_fission";
        0x4054 CL_DEVICE_PARENT_DEVICE_EXT: Handle, "cl_ext_device_fission";
        0x4057 CL_DEVICE_REFERENCE_COUNT_EXT: COUNT, "cl_ext_device_fission";
    }
    "Arithmetic" {
        0x1006 CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR: COUNT, "1.0";
        0x1007 CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT: COUNT, "1.0";
        0x1008 CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT: COUNT, "1.0";
        0x1009 CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG: COUNT, "1.0";
        0x100A CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: COUNT, "1.0";
        0x100B CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: COUNT, "1.0";
        0x1034 CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF: COUNT, "1.1";
        0x1036 CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: COUNT, "1.1";
        0x1037 CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: COUNT, "1.1";
        0x1038 CL_DEVICE_NATIVE_VECTOR_WIDTH_INT: COUNT, "1.1";
        0x1039 CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: COUNT, "1.1";
        0x103C CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: COUNT, "1.1";
        0x103A CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: COUNT, "1.1";
        0x103B CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: COUNT, "1.1";
        0x1033 CL_DEVICE_HALF_FP_CONFIG: Bits(Ulong, OTHER_FP), "cl_khr_fp16";
        0x101B CL_DEVICE_SINGLE_FP_CONFIG: Bits(Ulong, FP), "1.0";
        0x1032 CL_DEVICE_DOUBLE_FP_CONFIG: Bits(Ulong, OTHER_FP), "1.2 cl_khr_fp64";
        0x1073 CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR: Bits(Ulong, DOT_PRODUCT), "3.1 cl_khr_integer_dot_product";
        0x1074 CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR: Flags(DOT_ACCELERATION), "3.1 cl_khr_integer_dot_product:2.0.0";
        0x1075 CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR: Flags(DOT_ACCELERATION), "3.1 cl_khr_integer_dot_product:2.0.0";
    }
    "Memory" {
        0x100D CL_DEVICE_ADDRESS_BITS: COUNT, "1.0";
        0x1026 CL_DEVICE_ENDIAN_LITTLE: Bool, "1.0";
        0x1024 CL_DEVICE_ERROR_CORRECTION_SUPPORT: Bool, "1.0";
        0x101F CL_DEVICE_GLOBAL_MEM_SIZE: Bytes(Ulong), "1.0";
        0x1010 CL_DEVICE_MAX_MEM_ALLOC_SIZE: Bytes(Ulong), "1.0";
        0x1035 CL_DEVICE_HOST_UNIFIED_MEMORY: Bool, "1.1";
        0x1019 CL_DEVICE_MEM_BASE_ADDR_ALIGN: Number(Uint, "bits"), "1.0";
        0x101A CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: Bytes(Uint), "1.0";
        0x101C CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: Enum(CACHE), "1.0";
        0x101E CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: Bytes(Ulong), "1.0";
        0x101D CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: Bytes(Uint), "1.0";
        0x1022 CL_DEVICE_LOCAL_MEM_TYPE: Enum(LOCAL_MEMORY), "1.0";
        0x1023 CL_DEVICE_LOCAL_MEM_SIZE: Bytes(Ulong), "1.0";
        0x1020 CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: Bytes(Ulong), "1.0";
        0x1021 CL_DEVICE_MAX_CONSTANT_ARGS: COUNT, "1.0";
        0x104D CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE: Bytes(Size), "2.0";
        0x1054 CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: Bytes(Size), "2.0";
        0x1069 CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: Bool, "3.0";
        0x1053 CL_DEVICE_SVM_CAPABILITIES: Bits(Ulong, SVM), "2.0";
        0x1077 CL_DEVICE_SVM_TYPE_CAPABILITIES_KHR: Numbers(Ulong), "cl_khr_unified_svm";
    }
    "Atomics" {
        0x1063 CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: Bits(Ulong, ATOMIC), "3.0";
        0x1064 CL_DEVICE_ATOMIC_FENCE_CAPABILITIES: Bits(Ulong, ATOMIC), "3.0";
        0x1058 CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT: Bytes(Uint), "2.0";
        0x1059 CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT: Bytes(Uint), "2.0";
        0x105A CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: Bytes(Uint), "2.0";
        0x4233 CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: Bits(Ulong, FP_ATOMIC), "cl_ext_float_atomics";
        0x4231 CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: Bits(Ulong, FP_ATOMIC), "cl_ext_float_atomics";
        0x4232 CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: Bits(Ulong, FP_ATOMIC), "cl_ext_float_atomics";
        0x4032 CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT: COUNT, "cl_ext_atomic_counters_32 cl_ext_atomic_counters_64";
    }
    "Images" {
        0x1016 CL_DEVICE_IMAGE_SUPPORT: Bool, "1.0";
        0x1018 CL_DEVICE_MAX_SAMPLERS: COUNT, "1.0";
        0x100E CL_DEVICE_MAX_READ_IMAGE_ARGS: COUNT, "1.0";
        0x100F CL_DEVICE_MAX_WRITE_IMAGE_ARGS: COUNT, "1.0";
        0x104C CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: COUNT, "2.0";
        0x1011 CL_DEVICE_IMAGE2D_MAX_WIDTH: Number(Size, "pixels"), "1.0";
        0x1012 CL_DEVICE_IMAGE2D_MAX_HEIGHT: Number(Size, "pixels"), "1.0";
        0x1013 CL_DEVICE_IMAGE3D_MAX_WIDTH: Number(Size, "pixels"), "1.0";
        0x1014 CL_DEVICE_IMAGE3D_MAX_HEIGHT: Number(Size, "pixels"), "1.0";
        0x1015 CL_DEVICE_IMAGE3D_MAX_DEPTH: Number(Size, "pixels"), "1.0";
        0x1040 CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: Number(Size, "pixels"), "1.2";
        0x1041 CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: Number(Size, ""), "1.2";
        0x104A CL_DEVICE_IMAGE_PITCH_ALIGNMENT: Number(Uint, "pixels"), "2.0 cl_khr_image2d_from_buffer";
        0x104B CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: Number(Uint, "pixels"), "2.0 cl_khr_image2d_from_buffer";
    }
    "Pipes" {
        0x1071 CL_DEVICE_PIPE_SUPPORT: Bool, "3.0";
        0x1055 CL_DEVICE_MAX_PIPE_ARGS: COUNT, "2.0";
        0x1056 CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: COUNT, "2.0";
        0x1057 CL_DEVICE_PIPE_MAX_PACKET_SIZE: Bytes(Uint), "2.0";
    }
    "Queues" {
        0x102A CL_DEVICE_QUEUE_PROPERTIES: Bits(Ulong, QUEUE), "1.0";
        0x102A CL_DEVICE_QUEUE_ON_HOST_PROPERTIES: Bits(Ulong, QUEUE), "2.0";
        0x104E CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: Bits(Ulong, QUEUE), "2.0";
        0x104F CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: Bytes(Uint), "2.0";
        0x1050 CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: Bytes(Uint), "2.0";
        0x1051 CL_DEVICE_MAX_ON_DEVICE_QUEUES: COUNT, "2.0";
        0x1052 CL_DEVICE_MAX_ON_DEVICE_EVENTS: COUNT, "2.0";
        0x1070 CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: LooseBits(ENQUEUE), "3.0";
        0x12A9 CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR: Bits(Ulong, COMMAND_BUFFER), "cl_khr_command_buffer";
        0x12AA CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: Bits(Ulong, QUEUE), "cl_khr_command_buffer";
        0x129A CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR: Bits(Ulong, QUEUE), "cl_khr_command_buffer:0.9.6";
        0x12AB CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR: COUNT, "cl_khr_command_buffer_multi_device";
        0x12AC CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR: Handles, "cl_khr_command_buffer_multi_device";
        0x12B0 CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR: Bits(Ulong, MUTABLE_DISPATCH), "cl_khr_command_buffer_mutable_dispatch";
    }
    "Interoperation" {
        0x1048 CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: Bool, "1.2";
        0x204F CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: Enums(Uint, MEMORY_HANDLE), "cl_khr_external_memory";
        0x2052 CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR: Enums(Uint, MEMORY_HANDLE), "cl_khr_external_memory:0.9.3";
        0x204C CL_DEVICE_SEMAPHORE_TYPES_KHR: Enums(Uint, SEMAPHORE), "cl_khr_semaphore";
        0x204D CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR: Enums(Uint, SEMAPHORE_HANDLE), "cl_khr_external_semaphore";
        0x204E CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR: Enums(Uint, SEMAPHORE_HANDLE), "cl_khr_external_semaphore";
    }
    "NVIDIA" {
        0x4000 CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: COUNT, "cl_nv_device_attribute_query";
        0x4001 CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: COUNT, "cl_nv_device_attribute_query";
        0x4002 CL_DEVICE_REGISTERS_PER_BLOCK_NV: COUNT, "cl_nv_device_attribute_query";
        0x4003 CL_DEVICE_WARP_SIZE_NV: COUNT, "cl_nv_device_attribute_query";
        0x4007 CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV: COUNT, "cl_nv_device_attribute_query";
        0x400A CL_DEVICE_PCI_DOMAIN_ID_NV: COUNT, "cl_nv_device_attribute_query";
        0x4008 CL_DEVICE_PCI_BUS_ID_NV: COUNT, "cl_nv_device_attribute_query";
        0x4009 CL_DEVICE_PCI_SLOT_ID_NV: COUNT, "cl_nv_device_attribute_query";
        0x4004 CL_DEVICE_GPU_OVERLAP_NV: Bool, "cl_nv_device_attribute_query";
        0x4005 CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV: Bool, "cl_nv_device_attribute_query";
        0x4006 CL_DEVICE_INTEGRATED_MEMORY_NV: Bool, "cl_nv_device_attribute_query";
    }
    "AMD" {
        0x4038 CL_DEVICE_BOARD_NAME_AMD: Text, "cl_amd_device_attribute_query";
        0x4037 CL_DEVICE_TOPOLOGY_AMD: AmdTopology, "cl_amd_device_attribute_query";
        0x4034 CL_DEVICE_PCIE_ID_AMD: Hex(Uint), "cl_amd_device_attribute_query";
        0x404A CL_DEVICE_GFXIP_MAJOR_AMD: COUNT, "cl_amd_device_attribute_query";
        0x404B CL_DEVICE_GFXIP_MINOR_AMD: COUNT, "cl_amd_device_attribute_query";
        0x4040 CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD: COUNT, "cl_amd_device_attribute_query";
        0x4041 CL_DEVICE_SIMD_WIDTH_AMD: COUNT, "cl_amd_device_attribute_query";
        0x4042 CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD: COUNT, "cl_amd_device_attribute_query";
        0x4043 CL_DEVICE_WAVEFRONT_WIDTH_AMD: COUNT, "cl_amd_device_attribute_query";
        0x4044 CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD: COUNT, "cl_amd_device_attribute_query";
        0x4045 CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD: COUNT, "cl_amd_device_attribute_query";
        0x4048 CL_DEVICE_LOCAL_MEM_BANKS_AMD: COUNT, "cl_amd_device_attribute_query";
        0x404C CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD: COUNT, "cl_amd_device_attribute_query";
        0x4046 CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD: Bytes(Uint), "cl_amd_device_attribute_query";
        0x4047 CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD: Bytes(Uint), "cl_amd_device_attribute_query";
        0x4039 CL_DEVICE_GLOBAL_FREE_MEMORY_AMD: AmdFreeMemory, "cl_amd_device_attribute_query";
        0x4030 CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD: Number(Size, ""), "cl_amd_device_attribute_query";
        0x4031 CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: Number(Size, ""), "cl_amd_device_attribute_query";
        0x4033 CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD: Bytes(Size), "cl_amd_device_attribute_query";
        0x4036 CL_DEVICE_PROFILING_TIMER_OFFSET_AMD: Number(Ulong, "ns"), "cl_amd_device_attribute_query";
        0x4049 CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD: Bool, "cl_amd_device_attribute_query";
    }
    "Intel" {
        0x4250 CL_DEVICE_IP_VERSION_INTEL: Hex(Uint), "cl_intel_device_attribute_query";
        0x4251 CL_DEVICE_ID_INTEL: Hex(Uint), "cl_intel_device_attribute_query";
        0x4252 CL_DEVICE_NUM_SLICES_INTEL: COUNT, "cl_intel_device_attribute_query";
        0x4253 CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL: COUNT, "cl_intel_device_attribute_query";
        0x4254 CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL: COUNT, "cl_intel_device_attribute_query";
        0x4255 CL_DEVICE_NUM_THREADS_PER_EU_INTEL: COUNT, "cl_intel_device_attribute_query";
        0x4256 CL_DEVICE_FEATURE_CAPABILITIES_INTEL: Bits(Ulong, INTEL_FEATURES), "cl_intel_device_attribute_query";
        0x4108 CL_DEVICE_SUB_GROUP_SIZES_INTEL: Numbers(Size), "cl_intel_required_subgroup_size";
        0x4190 CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL: Bits(Ulong, INTEL_USM), "cl_intel_unified_shared_memory";
        0x4191 CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL: Bits(Ulong, INTEL_USM), "cl_intel_unified_shared_memory";
        0x4192 CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: Bits(Ulong, INTEL_USM), "cl_intel_unified_shared_memory";
        0x4193 CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: Bits(Ulong, INTEL_USM), "cl_intel_unified_shared_memory";
        0x4194 CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: Bits(Ulong, INTEL_USM), "cl_intel_unified_shared_memory";
        0x418B CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL: IntelQueueFamilies, "cl_intel_command_queue_families";
        0x417E CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL: Number(Size, "pixels"), "cl_intel_planar_yuv";
        0x417F CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL: Number(Size, "pixels"), "cl_intel_planar_yuv";
        0x4105 CL_DEVICE_NUM_SIMULTANEOUS_INTEROPS_INTEL: COUNT, "cl_intel_simultaneous_sharing";
        0x4104 CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL: Numbers(Uint), "cl_intel_simultaneous_sharing";
        0x407E CL_DEVICE_ME_VERSION_INTEL: COUNT, "cl_intel_advanced_motion_estimation";
        0x410B CL_DEVICE_AVC_ME_VERSION_INTEL: COUNT, "cl_intel_device_side_avc_motion_estimation";
        0x410C CL_DEVICE_AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL: Bool, "cl_intel_device_side_avc_motion_estimation";
        0x410D CL_DEVICE_AVC_ME_SUPPORTS_PREEMPTION_INTEL: Bool, "cl_intel_device_side_avc_motion_estimation";
    }
    "Arm" {
        0x40BF CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM: Hex(Ulong), "cl_arm_core_id";
        0x41E0 CL_DEVICE_JOB_SLOTS_ARM: Hex(Uint), "cl_arm_job_slot_selection";
        0x40B6 CL_DEVICE_SVM_CAPABILITIES_ARM: Bits(Ulong, SVM), "cl_arm_shared_virtual_memory";
        0x41E4 CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM: Bits(Ulong, ARM_SCHEDULING), "cl_arm_scheduling_controls";
        0x41EB CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM: Numbers(Uint), "CL_DEVICE_SCHEDULING_REGISTER_ALLOCATION_ARM";
        0x41EA CL_DEVICE_MAX_WARP_COUNT_ARM: COUNT, "CL_DEVICE_SCHEDULING_WARP_THROTTLING_ARM";
        0x41EE CL_DEVICE_CONTROLLED_TERMINATION_CAPABILITIES_ARM: Bits(Ulong, ARM_TERMINATION), "cl_arm_controlled_kernel_termination";
    }
    "Imagination" {
        0x40D8 CL_DEVICE_MEMORY_CAPABILITIES_IMG: Bits(Ulong, IMG_MEMORY), "cl_img_mem_properties";
        0x4222 CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_IMG: Bits(Ulong, IMG_SCHEDULING), "cl_img_scheduling_controls";
        0x40DA CL_DEVICE_WORKGROUP_PROTECTION_SVM_CAPABILITIES_IMG: Bits(Ulong, SVM), "cl_img_safety_mechanisms";
        0x40DB CL_DEVICE_WORKGROUP_PROTECTION_DEVICE_ENQUEUE_CAPABILITIES_IMG: Bits(Ulong, ENQUEUE), "cl_img_safety_mechanisms";
        0x40DC CL_DEVICE_SAFETY_MEM_SIZE_IMG: Bytes(Ulong), "cl_img_safety_mechanisms";
    }
    "Qualcomm" {
        0x40A0 CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM: Bytes(Size), "cl_qcom_ext_host_ptr";
        0x40A1 CL_DEVICE_PAGE_SIZE_QCOM: Bytes(Size), "cl_qcom_ext_host_ptr";
    }
    "Extensions" {
        0x1030 CL_DEVICE_EXTENSIONS: Words(' '), "1.0";
        0x1060 CL_DEVICE_EXTENSIONS_WITH_VERSION: NamedVersions, "3.0 cl_khr_extended_versioning";
    }
};
