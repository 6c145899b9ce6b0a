//! Assembles the built-in kernels as one SPIR-V module. Each takes the number of work items after its own arguments.

use std::ffi::CStr;

use ::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, FunctionControl, MAGIC_NUMBER, MemoryAccess,
    MemoryModel, Op, StorageClass, Word,
};

const VERSION_1_0: Word = 0x0001_0000;
const ALIGNED: [Word; 2] = [MemoryAccess::ALIGNED.bits(), 4];

/// What a kernel stores in `dst[i]`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Body {
    /// `start + i`
    Iota,
    /// `dst[i] + value`
    Add,
    /// `src[i]`
    Copy,
}

const KERNELS: [(&str, &CStr, Body); 3] =
    [("iota", c"drygpu_iota", Body::Iota), ("add", c"drygpu_add", Body::Add), ("copy", c"drygpu_copy", Body::Copy)];

/// The entry point of a built-in kernel.
pub(super) fn symbol(name: &str) -> Option<&'static CStr> {
    KERNELS.iter().find(|kernel| kernel.0 == name).map(|kernel| kernel.1)
}

#[derive(Default)]
struct Assembler {
    words: Vec<Word>,
    last_id: Word,
}

impl Assembler {
    fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    fn emit(&mut self, op: Op, operands: &[Word]) {
        self.words.push((operands.len() as Word + 1) << 16 | op as Word);
        self.words.extend(operands);
    }

    /// An instruction that declares a type.
    fn declare(&mut self, op: Op, operands: &[Word]) -> Word {
        let id = self.id();
        self.emit(op, &[&[id], operands].concat());
        id
    }

    /// An instruction that gives a value of a type.
    fn value(&mut self, op: Op, of: Word, operands: &[Word]) -> Word {
        let id = self.id();
        self.emit(op, &[&[of, id], operands].concat());
        id
    }

    fn load(&mut self, types: &Types, pointer: Word) -> Word {
        self.value(Op::Load, types.word, &[&[pointer], &ALIGNED[..]].concat())
    }

    fn kernel(&mut self, types: &Types, function: Word, body: Body, position: Word) {
        let &Types { void, word, size, pointer, .. } = types;
        let (signature, second) =
            if body == Body::Copy { (types.two_pointers, pointer) } else { (types.one_pointer, word) };
        self.emit(Op::Function, &[void, function, FunctionControl::NONE.bits(), signature]);
        let [dst, operand, items] = [pointer, second, size].map(|of| self.value(Op::FunctionParameter, of, &[]));
        let [start, work, end] = [(); 3].map(|()| self.id());

        self.emit(Op::Label, &[start]);
        let position = self.value(Op::Load, types.sizes, &[position]);
        let item = self.value(Op::CompositeExtract, size, &[position, 0]);
        let inside = self.value(Op::ULessThan, types.boolean, &[item, items]);
        self.emit(Op::BranchConditional, &[inside, work, end]);

        self.emit(Op::Label, &[work]);
        let to = self.value(Op::InBoundsPtrAccessChain, pointer, &[dst, item]);
        let result = if body == Body::Copy {
            let from = self.value(Op::InBoundsPtrAccessChain, pointer, &[operand, item]);
            self.load(types, from)
        } else {
            let base = if body == Body::Iota { self.value(Op::UConvert, word, &[item]) } else { self.load(types, to) };
            self.value(Op::IAdd, word, &[base, operand])
        };
        self.emit(Op::Store, &[[to, result], ALIGNED].concat());
        self.emit(Op::Branch, &[end]);

        self.emit(Op::Label, &[end]);
        self.emit(Op::Return, &[]);
        self.emit(Op::FunctionEnd, &[]);
    }
}

struct Types {
    void: Word,
    boolean: Word,
    word: Word,
    size: Word,
    sizes: Word,
    pointer: Word,
    /// The signatures of kernels.
    one_pointer: Word,
    two_pointers: Word,
}

impl Types {
    fn declare(code: &mut Assembler) -> Self {
        let [void, boolean] = [Op::TypeVoid, Op::TypeBool].map(|op| code.declare(op, &[]));
        let [word, size] = [32, 64].map(|bits| code.declare(Op::TypeInt, &[bits, 0]));
        let sizes = code.declare(Op::TypeVector, &[size, 3]);
        let pointer = code.declare(Op::TypePointer, &[StorageClass::CrossWorkgroup as Word, word]);
        let [one_pointer, two_pointers] =
            [word, pointer].map(|second| code.declare(Op::TypeFunction, &[void, pointer, second, size]));
        Self { void, boolean, word, size, sizes, pointer, one_pointer, two_pointers }
    }
}

/// A literal string: four bytes to a word, the first in the lowest bits.
fn literal(text: &CStr) -> Vec<Word> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | Word::from(byte));
    text.to_bytes_with_nul().chunks(4).map(word).collect()
}

/// The SPIR-V module with the built-in kernels `drygpu_iota`, `drygpu_add` and `drygpu_copy`.
///
/// ```
/// assert_eq!(drygpu_real::level_zero::spirv()[0], 0x0723_0203);
/// ```
#[doc(hidden)]
pub fn module() -> Vec<Word> {
    let mut code = Assembler::default();
    for capability in [Capability::Addresses, Capability::Kernel, Capability::Int64] {
        code.emit(Op::Capability, &[capability as Word]);
    }
    code.emit(Op::MemoryModel, &[AddressingModel::Physical64 as Word, MemoryModel::OpenCL as Word]);
    let (position, functions) = (code.id(), KERNELS.map(|_| code.id()));
    for (function, (_, symbol, _)) in functions.into_iter().zip(KERNELS) {
        code.emit(
            Op::EntryPoint,
            &[&[ExecutionModel::Kernel as Word, function], &literal(symbol)[..], &[position]].concat(),
        );
    }
    code.emit(Op::Decorate, &[position, Decoration::BuiltIn as Word, BuiltIn::GlobalInvocationId as Word]);
    code.emit(Op::Decorate, &[position, Decoration::Constant as Word]);
    let types = Types::declare(&mut code);
    let input = code.declare(Op::TypePointer, &[StorageClass::Input as Word, types.sizes]);
    code.emit(Op::Variable, &[input, position, StorageClass::Input as Word]);
    for (function, (_, _, body)) in functions.into_iter().zip(KERNELS) {
        code.kernel(&types, function, body, position);
    }
    [&[MAGIC_NUMBER, VERSION_1_0, 0, code.last_id + 1, 0], &code.words[..]].concat()
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Output, Stdio};

    use super::*;

    fn run(program: &str, args: &[&str], words: &[Word]) -> Output {
        let mut command = Command::new(program);
        command.args(args).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{program} of SPIRV-Tools must run: {error}"));
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
        child.stdin.take().unwrap().write_all(&bytes).unwrap();
        child.wait_with_output().unwrap()
    }

    #[test]
    #[ignore = "needs spirv-val"]
    fn spirv_val_accepts_the_module_and_refuses_a_broken_one() {
        let (mut words, environment) = (module(), ["--target-env", "opencl1.2"]);
        let whole = run("spirv-val", &environment, &words);
        assert!(whole.status.success(), "{}", String::from_utf8_lossy(&whole.stderr));
        words.pop();
        assert!(!run("spirv-val", &environment, &words).status.success());
    }

    #[test]
    #[ignore = "needs spirv-dis"]
    fn spirv_dis_shows_the_kernels() {
        let listing = run("spirv-dis", &["--no-header", "--no-color", "--raw-id"], &module());
        insta::assert_snapshot!(String::from_utf8(listing.stdout).unwrap());
    }
}
