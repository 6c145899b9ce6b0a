//! A driver API's declarations, read into the shapes that a case can pass and receive.

use std::collections::HashMap;

use drygpu_abi::{Declaration, TypeKind};

/// A C type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CType {
    /// An integer or an enumeration.
    Int {
        /// Its size in bytes.
        size: usize,
        /// Whether it can be negative.
        signed: bool,
    },
    /// A `float`.
    Float,
    /// The `void` behind an output, whose width depends on another argument.
    Untyped,
    /// A host or device address.
    Address,
    /// A handle of this type.
    Handle(&'static str),
    /// A pointer to a function of this type.
    Callback(&'static str),
    /// A character. Behind a pointer it is text.
    Char,
    /// An array of so many bytes.
    Bytes(usize),
    /// A struct.
    Struct(&'static Layout),
    /// A struct whose fields are not declared.
    Opaque,
    /// A pointer to one or more values.
    Pointer(Box<CType>),
    /// A pointer to the room that the next parameter has, where the function puts the number of items.
    Count,
    /// The output that follows a [`Count`](Self::Count).
    Items(Box<CType>),
    /// An input that is given back as the function leaves it. A [`Pointer`](Self::Pointer) here is an array.
    Updated(Box<CType>),
}

impl CType {
    /// The size of a value in bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Int { size, .. } | Self::Bytes(size) => *size,
            Self::Struct(layout) => layout.size,
            Self::Float => 4,
            Self::Char => 1,
            Self::Opaque => 0,
            Self::Untyped
            | Self::Address
            | Self::Handle(_)
            | Self::Callback(_)
            | Self::Pointer(_)
            | Self::Count
            | Self::Items(_)
            | Self::Updated(_) => 8,
        }
    }
}

/// A struct's size and fields.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    /// The type's name.
    pub name: &'static str,
    /// Its size in bytes.
    pub size: usize,
    /// Each field's name, offset and type.
    pub fields: Vec<(&'static str, usize, CType)>,
    /// What its first field holds, for a struct that starts with its type and a pointer to the next one.
    pub tag: Option<u32>,
}

/// A parameter of a [`Function`].
#[derive(Debug)]
pub struct Slot {
    /// Its name.
    pub name: &'static str,
    /// Its type, or for an output the type that it points to.
    pub ty: CType,
    /// Whether the function gives a result through it.
    pub output: bool,
}

/// A function of the driver.
#[derive(Debug)]
pub struct Function {
    /// Its name in a case: the symbol, less the version suffix for the oldest version that is declared.
    pub name: &'static str,
    /// Its symbol.
    pub symbol: &'static str,
    /// Its parameters, in the order of C.
    pub slots: Vec<Slot>,
    /// The handle that it returns in place of a result.
    pub returns: Option<CType>,
}

/// What one API declares.
#[derive(Debug)]
pub struct Abi {
    pub(super) functions: Vec<Function>,
    pub(super) structs: Vec<&'static Layout>,
    pub(super) constants: Vec<(&'static str, i128)>,
    pub(super) errors: Vec<(&'static str, u32)>,
}

impl Abi {
    /// `addresses` are the integer types that hold an address. `error` gives the code of a constant that is one.
    pub(super) fn read(
        declarations: &[&'static Declaration],
        addresses: &[&str],
        error: fn(&str) -> Option<String>,
    ) -> Self {
        let mut types = Types { declarations, addresses, structs: HashMap::new() };
        let mut abi = Self { functions: Vec::new(), structs: Vec::new(), constants: Vec::new(), errors: Vec::new() };
        let symbols = declarations.iter().filter_map(|declaration| match **declaration {
            Declaration::Function { name, .. } => Some(name),
            _ => None,
        });
        let symbols: Vec<_> = symbols.map(|symbol| (base_name(symbol), symbol)).collect();
        for declaration in declarations {
            match **declaration {
                Declaration::Type { name, kind: TypeKind::Struct, size, .. } => {
                    abi.structs.push(types.layout(name, size));
                }
                Declaration::Constant { name, value } => match error(name) {
                    Some(code) => abi.errors.push((code.to_lowercase().leak(), value as u32)),
                    None => abi.constants.push((name, value)),
                },
                Declaration::Function { name: symbol, params, returns } => {
                    let base = base_name(symbol);
                    let oldest = !symbols.iter().any(|&(other, older)| other == base && older < symbol);
                    let mut counted = false;
                    let slots = params.iter().map(|param| {
                        if (param.name, param.ty) == ("count", "*mut u32") {
                            counted = true;
                            return Slot { name: param.name, ty: CType::Count, output: false };
                        }
                        let ty = match param.ty.strip_prefix("*mut ").filter(|_| param.is_output()) {
                            Some("c_void") => CType::Untyped,
                            target => types.resolve(target.unwrap_or(param.ty)),
                        };
                        let ty = match (param.direction, ty) {
                            (Some("updated"), CType::Pointer(target)) => CType::Updated(target),
                            (Some("address"), _) => types.resolve("*mut c_void"),
                            (Some("filled"), array) => CType::Updated(array.into()),
                            (_, ty) if std::mem::take(&mut counted) => CType::Items(ty.into()),
                            (_, ty) => ty,
                        };
                        Slot { name: param.name, ty, output: param.is_output() }
                    });
                    let slots = slots.collect();
                    let returns = Some(types.resolve(returns)).filter(|ty| matches!(ty, CType::Handle(_)));
                    let name = if oldest { base } else { symbol };
                    abi.functions.push(Function { name, symbol, slots, returns });
                }
                _ => {}
            }
        }
        abi
    }

    /// The function that a case calls `name`.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// The struct that a case builds by calling `name`.
    pub fn layout(&self, name: &str) -> Option<&'static Layout> {
        self.structs.iter().copied().find(|layout| layout.name == name)
    }

    /// A case's name for a result other than success.
    pub fn error(&self, result: u32) -> Option<&'static str> {
        self.errors.iter().find(|(_, value)| *value == result).map(|(name, _)| *name)
    }
}

fn base_name(symbol: &str) -> &str {
    symbol.rsplit_once("_v").filter(|(_, version)| version.parse::<u8>().is_ok()).map_or(symbol, |(base, _)| base)
}

struct Types<'a> {
    declarations: &'a [&'static Declaration],
    addresses: &'a [&'a str],
    structs: HashMap<&'static str, &'static Layout>,
}

impl Types<'_> {
    fn resolve(&mut self, spelling: &'static str) -> CType {
        if let Some(target) = spelling.strip_prefix("*mut ").or(spelling.strip_prefix("*const ")) {
            return if ["c_void", "u8"].contains(&target) {
                CType::Address
            } else {
                CType::Pointer(self.resolve(target).into())
            };
        }
        if let Some((element, count)) = spelling.strip_prefix('[').and_then(|array| array.split_once(';')) {
            let count: usize = count.trim_matches([' ', ']']).parse().expect("an array's length is a number");
            return CType::Bytes(self.resolve(element).size() * count);
        }
        let int = |size, signed| CType::Int { size, signed };
        match spelling {
            _ if self.addresses.contains(&spelling) => CType::Address,
            "c_char" => CType::Char,
            "f32" => CType::Float,
            "c_uchar" | "u8" => int(1, false),
            "c_ushort" => int(2, false),
            "c_int" => int(4, true),
            "c_uint" | "u32" => int(4, false),
            "usize" | "u64" | "c_ulonglong" => int(8, false),
            _ => self.declared(spelling),
        }
    }

    fn declared(&mut self, wanted: &'static str) -> CType {
        for declaration in self.declarations {
            match **declaration {
                Declaration::Callback { name, .. } if name == wanted => return CType::Callback(name),
                Declaration::Type { name, kind, size, .. } if name == wanted => {
                    return match kind {
                        TypeKind::Handle => CType::Handle(name),
                        TypeKind::Integer { signed } => CType::Int { size, signed },
                        TypeKind::Struct => CType::Struct(self.layout(name, size)),
                    };
                }
                _ => {}
            }
        }
        CType::Opaque
    }

    fn layout(&mut self, name: &'static str, size: usize) -> &'static Layout {
        if let Some(layout) = self.structs.get(name) {
            return layout;
        }
        let mut fields = Vec::new();
        for declaration in self.declarations {
            if let Declaration::Field { of, name: field, ty, offset } = **declaration
                && of == name
            {
                let member = field.rsplit('.').next().unwrap_or(field);
                fields.push((member.trim_start_matches("r#"), offset, self.resolve(ty)));
            }
        }
        let tagged = name.strip_prefix("ze_").and_then(|name| name.strip_suffix("_t"));
        let wanted = tagged.map(|name| format!("ZE_STRUCTURE_TYPE_{}", name.to_uppercase()));
        let tag = self.declarations.iter().find_map(|declaration| match **declaration {
            Declaration::Constant { name, value } if Some(name) == wanted.as_deref() => Some(value as u32),
            _ => None,
        });
        self.structs.entry(name).or_insert(Box::leak(Box::new(Layout { name, size, fields, tag })))
    }
}
