//! An OpenCL call as a name and machine words, which is how 64-bit Linux passes every argument
//! that OpenCL has.

use std::{mem::transmute, sync::OnceLock};

/// The loader's table of the functions beneath the layer.
pub static BENEATH: OnceLock<Vec<usize>> = OnceLock::new();

// Negative codes wrap, as they do in a register.
pub const CL_INVALID_VALUE: usize = -30isize as usize;
pub const CL_INVALID_WORK_GROUP_SIZE: usize = -54isize as usize;
pub const CL_INVALID_BUFFER_SIZE: usize = -61isize as usize;

pub struct Call<'a> {
    pub name: &'static str,
    pub args: &'a [usize],
}

/// Calls the driver, past every fault.
pub fn beneath(name: &str, args: &[usize]) -> usize {
    let address = BENEATH.get().expect("the layer is initialised")[crate::layer::index_of(name)];
    macro_rules! by_arity {
        ($([$($arg:ident)*])*) => {
            match *args {
                // SAFETY: the table holds this function, and the caller gave its arguments.
                $([$($arg),*] => unsafe {
                    transmute::<usize, extern "C" fn($($arg: usize),*) -> usize>(address)($($arg),*)
                },)*
                _ => unreachable!("{name} with {} arguments", args.len()),
            }
        };
    }
    by_arity!([a] [a b c] [a b c d] [a b c d e] [a b c d e f] [a b c d e f g h i] [a b c d e f g h i j])
}

/// Writes through a pointer that the application passed for the purpose, unless it is null.
pub fn store<T>(pointer: usize, value: T) {
    if pointer != 0 {
        // SAFETY: OpenCL requires the pointer to be writable for this type.
        unsafe { (pointer as *mut T).write_unaligned(value) }
    }
}

/// Reads through a pointer that the application passed for the purpose.
pub fn load<T>(pointer: usize) -> T {
    // SAFETY: OpenCL requires the pointer to be readable for this type.
    unsafe { (pointer as *const T).read_unaligned() }
}

impl Call<'_> {
    /// Hands the call unchanged to the device that is being played, or else to the driver.
    pub fn pass(&self) -> usize {
        crate::played::intercept(self).unwrap_or_else(|| self.forward())
    }

    /// Hands the call to the real driver, changed only if buffers are guarded.
    pub fn forward(&self) -> usize {
        crate::guards::intercept(self).unwrap_or_else(|| beneath(self.name, self.args))
    }

    /// Fails the call. A function that makes an object gives its code through its last argument.
    pub fn fail(&self, code: usize) -> usize {
        if self.name.starts_with("clCreate") || self.name == "clEnqueueMapBuffer" {
            store(self.args[self.args.len() - 1], code as i32);
            return 0;
        }
        code
    }

    /// Answers a `clGet*Info` call, whose last three arguments are always the same.
    pub fn answer(&self, bytes: &[u8]) -> usize {
        let [.., room, out, size] = *self.args else { unreachable!("not a query") };
        if out != 0 && room < bytes.len() {
            return self.fail(CL_INVALID_VALUE);
        }
        store(size, bytes.len());
        if out != 0 {
            bytes.iter().enumerate().for_each(|(offset, byte)| store(out + offset, *byte));
        }
        0
    }
}
