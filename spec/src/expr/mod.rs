//! The expression syntax that conditions and steps share.

mod lexer;
mod parser;

pub use lexer::Token;
pub use parser::Parser;

/// A mistake in an expression, at a byte offset of its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Where it is.
    pub at: usize,
    /// What it is.
    pub message: String,
}

impl Mistake {
    /// A mistake from its parts.
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

/// An expression and the bytes of the text that it was read from.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// What it is.
    pub form: Form,
    /// Where it is.
    pub span: std::ops::Range<usize>,
}

/// The kinds of expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// `12`, `0xff`, `2 MiB`
    Int(i128),
    /// `true`, `false`
    Bool(bool),
    /// `null`
    Null,
    /// `"text"`, `'text'`
    Str(String),
    /// `size`
    Name(String),
    /// `[a, b]`
    List(Vec<Expr>),
    /// `value.field`
    Field(Box<Expr>, String),
    /// `value[index]`
    Index(Box<Expr>, Box<Expr>),
    /// `function(a, b, name=c)`, with positional arguments first.
    Call(String, Vec<Expr>, Vec<(String, Expr)>),
    /// `body for name in list`, which is only ever the one argument of a call.
    Each(Box<Expr>, String, Box<Expr>),
    /// `not a`, `-a`, `~a`
    Unary(Unary, Box<Expr>),
    /// `a + b`
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// `then if condition else otherwise`, held as condition, then, otherwise.
    If(Box<[Expr; 3]>),
}

/// Operators with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Unary {
    Not,
    Negate,
    Complement,
}

/// Operators with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[allow(missing_docs)]
pub enum Binary {
    Or,
    And,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    BitOr,
    BitAnd,
    Shl,
    Shr,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl Binary {
    /// Applies the operator to two integers, where a truth value is 0 or 1.
    ///
    /// Nothing wraps or panics: results saturate far beyond 64 bits, `x / 0` is 0 and `x % 0` is `x`.
    #[inline(always)]
    pub fn apply(self, a: i128, b: i128) -> i128 {
        match self {
            Self::Or => (a != 0 || b != 0).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::Eq | Self::In => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Gt => (a > b).into(),
            Self::Ge => (a >= b).into(),
            Self::BitOr => a | b,
            Self::BitAnd => a & b,
            Self::Shl => a.saturating_mul(1 << b.clamp(0, 126)),
            Self::Shr => a >> b.clamp(0, 127),
            Self::Add => a.saturating_add(b),
            Self::Sub => a.saturating_sub(b),
            Self::Mul => a.saturating_mul(b),
            Self::Div => a.checked_div(b).unwrap_or(0),
            Self::Rem if b == 0 => a,
            Self::Rem if a >= 0 && b > 0 && b & (b - 1) == 0 => a & (b - 1),
            Self::Rem => a.wrapping_rem(b),
        }
    }
}

impl Expr {
    /// Reads `text` as one expression.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let mut parser = Parser::new(text)?;
        let expr = parser.expr()?;
        parser.finish()?;
        Ok(expr)
    }

    /// The name, if this is one such as `size` or `host.page_size`.
    pub fn dotted_name(&self) -> Option<String> {
        match &self.form {
            Form::Name(name) => Some(name.clone()),
            Form::Field(of, field) => Some(format!("{}.{field}", of.dotted_name()?)),
            _ => None,
        }
    }
}
