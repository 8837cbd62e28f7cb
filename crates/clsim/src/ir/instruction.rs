//! One instruction of the IR.

use super::{
    cursor::{Cursor, number_after},
    metadata::NodeId,
    types::{TRUTH, Type},
    value::{Id, Reader, Typed},
};
use crate::error::{Error, Result};

/// What an instruction does, with whatever is not an operand. A label is first an [`Id`], and in a
/// finished function the number of a block.
#[derive(Clone, Debug, PartialEq)]
pub enum Opcode<'t> {
    Binary(&'t str),
    Negate,
    Freeze,
    /// With its predicate.
    Compare(&'t str),
    Cast(&'t str),
    Select,
    /// `getelementptr`, over elements of this type.
    Offset(Type),
    ExtractElement,
    InsertElement,
    Shuffle,
    ExtractValue(Vec<u64>),
    InsertValue(Vec<u64>),
    Alloca(Type),
    Load,
    /// Its operands are the value and the address.
    Store,
    AtomicUpdate(&'t str),
    CompareExchange,
    Fence,
    Call(&'t str),
    /// The source declares this variable here. The operand is its address.
    Declare(NodeId),
    /// With the label that each operand comes from.
    Phi(Vec<Id>),
    /// One target, or a condition and two.
    Branch(Vec<Id>),
    /// The default, and then the target of each operand after the first.
    Switch(Vec<Id>),
    Return,
    Unreachable,
    /// What could not be read. It is refused with its line, if the kernel needs it.
    Unknown(Error),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction<'t> {
    pub result: Option<Id>,
    pub opcode: Opcode<'t>,
    /// Of its result.
    pub ty: Type,
    pub operands: Vec<Typed<'t>>,
    /// All that follows the opcode, for the details that few instructions are asked for.
    text: &'t str,
}

const BINARY: [&str; 18] = [
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
    "fadd", "fsub", "fmul", "fdiv", "frem",
];
const CASTS: [&str; 14] = [
    "trunc",
    "zext",
    "sext",
    "fptrunc",
    "fpext",
    "fptoui",
    "fptosi",
    "uitofp",
    "sitofp",
    "ptrtoint",
    "ptrtoaddr",
    "inttoptr",
    "bitcast",
    "addrspacecast",
];

pub fn starts_expression(word: &str) -> bool {
    matches!(word, "getelementptr" | "icmp" | "select")
        || BINARY.contains(&word)
        || CASTS.contains(&word)
}

impl<'t> Instruction<'t> {
    pub fn location(&self) -> Option<NodeId> {
        // From clang 19 on, a declaration is a record whose last entry is its location.
        let record = self.text.trim().strip_prefix("#dbg_declare(");
        let last = record.and_then(|own| own.rsplit(", ").next());
        last.map_or_else(|| number_after(self.text, "!dbg !"), |last| number_after(last, "!"))
    }

    /// The node attached as `!name`.
    pub fn attached(&self, name: &str) -> Option<NodeId> {
        number_after(self.text, &format!("!{name} !"))
    }

    /// The least alignment that it promises of any address.
    pub fn align(&self) -> u64 {
        let promised = self.text.split(" align ").skip(1);
        let least = promised.filter_map(|text| Cursor::new(text).number().ok()).min();
        least.filter(|align| align.is_power_of_two()).unwrap_or(1)
    }

    /// Whether `flag`, such as `volatile`, stands before its first type.
    pub fn has_flag(&self, flag: &str) -> bool {
        let mut cursor = Cursor::new(self.text);
        cursor.skip_attributes(|word| word == flag || super::types::starts_type(word));
        cursor.peek() == flag
    }

    /// Whether an atomic instruction orders the accesses before it.
    pub fn releases(&self) -> bool {
        [" release", " acq_rel", " seq_cst"].iter().any(|order| self.text.contains(order))
    }

    /// The number of the address space that a load or a store goes to.
    pub fn address_space(&self) -> u64 {
        let last = self.text.rfind("addrspace(").unwrap_or(0);
        number_after(&self.text[last..], "addrspace(").unwrap_or(0)
    }

    /// The address of a load or a store, and the type of what is there.
    pub fn accessed(&self) -> Option<(&Typed<'t>, &Type)> {
        match (&self.opcode, &self.operands[..]) {
            (Opcode::Load, [address]) => Some((address, &self.ty)),
            (Opcode::Store, [value, address]) => Some((address, &value.ty)),
            _ => None,
        }
    }

    pub fn labels(&self) -> &[Id] {
        match &self.opcode {
            Opcode::Phi(labels) | Opcode::Branch(labels) | Opcode::Switch(labels) => labels,
            _ => &[],
        }
    }

    pub fn operand(&self, index: usize) -> Result<&Typed<'t>> {
        self.operands.get(index).ok_or_else(|| Error::unknown_ir(self.text))
    }
}

impl<'t> Reader<'_, 't> {
    /// `None` for a line that only serves a debugger or the optimiser.
    pub fn instruction(&mut self, line: &'t str) -> Option<Instruction<'t>> {
        let mut cursor = Cursor::new(line);
        let result = cursor.name("%").ok().map(|name| self.id(name));
        cursor.eat("=");
        let read = if cursor.sees("#dbg_declare(") || line.contains(" @llvm.dbg.declare(") {
            return self.declaration(line).ok();
        } else if cursor.sees("#dbg_") || IGNORED.iter().any(|name| line.contains(name)) {
            return None;
        } else {
            self.operation(&mut cursor)
        };
        let unknown = |error| made(Opcode::Unknown(error), Type::Void, Vec::new(), line);
        Some(Instruction { result, ..read.unwrap_or_else(unknown) })
    }

    fn declaration(&mut self, line: &'t str) -> Result<Instruction<'t>> {
        let mut cursor = Cursor::new(line.split_once("declare(").unwrap_or_default().1);
        cursor.eat_word("metadata");
        let address = self.typed(&mut cursor)?;
        let variable = number_after(cursor.rest(), "!").ok_or_else(|| cursor.error())?;
        Ok(made(Opcode::Declare(variable), Type::Void, vec![address], line))
    }

    /// An instruction on constants, whose operands stand in brackets.
    pub fn expression(&mut self, cursor: &mut Cursor<'t>) -> Result<Instruction<'t>> {
        let name = cursor.word();
        let predicate = if name == "icmp" { cursor.word() } else { "" };
        cursor.skip_attributes(|_| false);
        cursor.expect("(")?;
        if CASTS.contains(&name) {
            let cast = self.cast(name, cursor)?;
            return cursor.expect(")").map(|()| cast);
        }
        let element = if name == "getelementptr" { Some(self.ty(cursor)?) } else { None };
        cursor.eat(",");
        let operands = self.list(cursor, ")")?;
        let last = operands.last().ok_or_else(|| cursor.error())?.ty.clone();
        let (opcode, ty) = match (element, name) {
            (Some(element), _) => (Opcode::Offset(element), Type::Pointer),
            (None, "icmp") => (Opcode::Compare(predicate), last.with_scalar(TRUTH)),
            (None, "select") => (Opcode::Select, last),
            (None, _) => (Opcode::Binary(name), last),
        };
        Ok(made(opcode, ty, operands, ""))
    }

    fn cast(&mut self, name: &'t str, cursor: &mut Cursor<'t>) -> Result<Instruction<'t>> {
        let value = self.typed(cursor)?;
        cursor.expect("to")?;
        Ok(made(Opcode::Cast(name), self.ty(cursor)?, vec![value], ""))
    }

    /// `count` typed operands.
    fn several(&mut self, cursor: &mut Cursor<'t>, count: usize) -> Result<Vec<Typed<'t>>> {
        let next = |_| self.typed(cursor).inspect(|_| _ = cursor.eat(","));
        (0..count).map(next).collect()
    }

    /// Two operands of which only the first has its type written.
    fn pair(&mut self, cursor: &mut Cursor<'t>) -> Result<Vec<Typed<'t>>> {
        let left = self.typed(cursor)?;
        cursor.expect(",")?;
        let right = self.value(cursor, left.ty.clone())?;
        Ok(vec![left, right])
    }

    fn label(&mut self, cursor: &mut Cursor<'t>) -> Result<Id> {
        cursor.eat(",");
        cursor.eat_word("label");
        Ok(self.id(cursor.name("%")?))
    }

    fn operation(&mut self, cursor: &mut Cursor<'t>) -> Result<Instruction<'t>> {
        let start = *cursor;
        _ = cursor.eat_word("tail") || cursor.eat_word("notail") || cursor.eat_word("musttail");
        let name = cursor.word();
        let text = cursor.rest();
        let like = |opcode, operands: Vec<Typed<'t>>, index: usize| {
            made(opcode, operands[index].ty.clone(), operands, text)
        };
        Ok(match name {
            _ if BINARY.contains(&name) => like(Opcode::Binary(name), self.pair(cursor)?, 0),
            _ if CASTS.contains(&name) => Instruction { text, ..self.cast(name, cursor)? },
            "fneg" => like(Opcode::Negate, self.several(cursor, 1)?, 0),
            "freeze" => like(Opcode::Freeze, self.several(cursor, 1)?, 0),
            "select" => like(Opcode::Select, self.several(cursor, 3)?, 1),
            "insertelement" => like(Opcode::InsertElement, self.several(cursor, 3)?, 0),
            "icmp" | "fcmp" => {
                cursor.skip_attributes(|word| PREDICATES.contains(&word));
                let predicate = cursor.word();
                let operands = self.pair(cursor)?;
                made(Opcode::Compare(predicate), operands[0].ty.with_scalar(TRUTH), operands, text)
            }
            "extractelement" => {
                let operands = self.several(cursor, 2)?;
                made(Opcode::ExtractElement, Type::Number(operands[0].ty.scalar()?), operands, text)
            }
            "shufflevector" => {
                let operands = self.several(cursor, 3)?;
                let ty = operands[2].ty.with_scalar(operands[0].ty.scalar()?);
                made(Opcode::Shuffle, ty, operands, text)
            }
            "extractvalue" => {
                let operands = self.several(cursor, 1)?;
                let path = indices(cursor);
                let step = |ty: Type, index: &u64| Some(ty.member(*index)?.1);
                let ty = path.iter().try_fold(operands[0].ty.clone(), step);
                made(Opcode::ExtractValue(path), ty.ok_or_else(|| start.error())?, operands, text)
            }
            "insertvalue" => {
                let operands = self.several(cursor, 2)?;
                like(Opcode::InsertValue(indices(cursor)), operands, 0)
            }
            "call" => self.call(cursor, text)?,
            "phi" | "br" | "switch" | "ret" => self.flow(name, cursor, text)?,
            "unreachable" => made(Opcode::Unreachable, Type::Void, Vec::new(), text),
            _ => self.memory(name, cursor, text)?.ok_or_else(|| start.error())?,
        })
    }

    fn memory(
        &mut self,
        name: &str,
        cursor: &mut Cursor<'t>,
        text: &'t str,
    ) -> Result<Option<Instruction<'t>>> {
        Ok(Some(match name {
            "alloca" => {
                let ty = self.ty(cursor)?;
                if cursor.eat(",") && super::types::starts_type(cursor.peek()) {
                    return Err(Error::unsupported(
                        "alloca, or an array whose length is not a constant",
                    ));
                }
                made(Opcode::Alloca(ty), Type::Pointer, Vec::new(), text)
            }
            "getelementptr" => {
                let element = self.ty(cursor)?;
                let mut operands = Vec::new();
                while cursor.eat(",") && !cursor.sees("!") {
                    operands.push(self.typed(cursor)?);
                }
                made(Opcode::Offset(element), Type::Pointer, operands, text)
            }
            "load" => {
                let ty = self.ty(cursor)?;
                cursor.expect(",")?;
                made(Opcode::Load, ty, self.several(cursor, 1)?, text)
            }
            "store" => made(Opcode::Store, Type::Void, self.several(cursor, 2)?, text),
            "atomicrmw" => {
                cursor.eat_word("volatile");
                let update = cursor.word();
                let operands = self.several(cursor, 2)?;
                made(Opcode::AtomicUpdate(update), operands[1].ty.clone(), operands, text)
            }
            "cmpxchg" => {
                let operands = self.several(cursor, 3)?;
                let fields = vec![operands[1].ty.clone(), Type::Number(TRUTH)];
                made(Opcode::CompareExchange, Type::structure(fields, false), operands, text)
            }
            "fence" => made(Opcode::Fence, Type::Void, Vec::new(), text),
            _ => return Ok(None),
        }))
    }

    fn call(&mut self, cursor: &mut Cursor<'t>, text: &'t str) -> Result<Instruction<'t>> {
        let ty = self.ty(cursor)?;
        if cursor.peek() == "asm" {
            return Err(Error::unsupported("inline assembly"));
        }
        let callee =
            cursor.name("@").map_err(|_| Error::unsupported("a call through a pointer"))?;
        cursor.expect("(")?;
        Ok(made(Opcode::Call(callee), ty, self.list(cursor, ")")?, text))
    }

    fn flow(
        &mut self,
        name: &str,
        cursor: &mut Cursor<'t>,
        text: &'t str,
    ) -> Result<Instruction<'t>> {
        let mut operands = Vec::new();
        let mut labels = Vec::new();
        let mut ty = Type::Void;
        let opcode = match name {
            "phi" => {
                ty = self.ty(cursor)?;
                while cursor.eat("[") {
                    operands.push(self.value(cursor, ty.clone())?);
                    labels.push(self.label(cursor)?);
                    cursor.expect("]")?;
                    cursor.eat(",");
                }
                Opcode::Phi(labels)
            }
            "br" if cursor.peek() == "label" => Opcode::Branch(vec![self.label(cursor)?]),
            "br" => {
                operands.push(self.typed(cursor)?);
                Opcode::Branch(vec![self.label(cursor)?, self.label(cursor)?])
            }
            "switch" => {
                operands.push(self.typed(cursor)?);
                labels.push(self.label(cursor)?);
                cursor.expect("[")?;
                while !cursor.eat("]") {
                    operands.push(self.typed(cursor)?);
                    labels.push(self.label(cursor)?);
                }
                Opcode::Switch(labels)
            }
            _ if cursor.peek() == "void" => Opcode::Return,
            _ => {
                operands.push(self.typed(cursor)?);
                Opcode::Return
            }
        };
        Ok(made(opcode, ty, operands, text))
    }
}

const IGNORED: [&str; 6] = [
    " @llvm.dbg.",
    " @llvm.lifetime.",
    " @llvm.experimental.noalias.",
    " @llvm.assume(",
    " @llvm.invariant.",
    " @llvm.prefetch",
];
const PREDICATES: [&str; 22] = [
    "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle", "oeq", "ogt", "oge", "olt",
    "ole", "one", "ord", "ueq", "une", "uno", "true", "false",
];

fn made<'t>(
    opcode: Opcode<'t>,
    ty: Type,
    operands: Vec<Typed<'t>>,
    text: &'t str,
) -> Instruction<'t> {
    Instruction { result: None, opcode, ty, operands, text }
}

fn indices(cursor: &mut Cursor) -> Vec<u64> {
    std::iter::from_fn(|| cursor.number().ok().inspect(|_| _ = cursor.eat(","))).collect()
}
