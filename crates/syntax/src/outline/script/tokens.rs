//! What goes into the hashes: all that decides behaviour, and nothing that a formatter changes.

use oxc_ast::ast::{BindingIdentifier, TSAccessibility, VariableDeclarationKind};
use oxc_ast::{AstKind, AstType};
use oxc_semantic::SymbolId;

use super::lowering::Lowering;

/// Above the number of any kind of node.
const END: u16 = 0x100;
const NUMBERS: u16 = 0x200;

impl Lowering<'_, '_> {
    pub fn begin(&mut self, kind: AstType) {
        self.out.tag(kind as u16);
    }

    pub fn end(&mut self) {
        self.out.tag(END);
    }

    /// An operator, or another choice among a few.
    pub fn choice(&mut self, number: u8) {
        self.out.tag(NUMBERS + u16::from(number));
    }

    /// At most eight.
    pub fn flags(&mut self, flags: &[bool]) {
        self.choice(flags.iter().fold(0, |bits, flag| bits << 1 | u8::from(*flag)));
    }

    pub fn accessibility(&mut self, it: Option<TSAccessibility>) {
        self.choice(it.map_or(0, |it| 1 + it as u8));
    }

    pub fn keyword(&mut self, kind: VariableDeclarationKind) {
        self.choice(kind as u8);
    }

    /// A local name is its number within the definition that declares it, and how far out that is.
    pub fn name_token(&mut self, name: &str, symbol: Option<SymbolId>) {
        let Some(symbol) = symbol.filter(|it| !self.is_outermost(*it)) else {
            return self.out.name_token(name);
        };
        let at = self.scoping.symbol_span(symbol);
        let outwards = self.units.iter_mut().rev().enumerate();
        let mut around = outwards.filter(|(_, unit)| unit.span.contains_inclusive(at));
        let Some((distance, unit)) = around.next() else { return self.out.token(name) };
        let number = *self.local_numbers[symbol.index()].get_or_insert_with(|| {
            unit.locals += 1;
            unit.locals
        });
        self.out.local_token(number);
        self.out.tag(distance as u16);
    }

    /// A signature does not change with the number that a parameter happens to get.
    pub fn binding_token(&mut self, name: &BindingIdentifier) {
        self.begin(AstType::BindingIdentifier);
        let before = self.out.in_signature(false);
        self.name_token(&name.name, name.symbol_id.get());
        self.out.in_signature(before);
    }

    /// The parts of a node that are not nodes themselves, for those that the default walk reads.
    pub fn leaves(&mut self, kind: AstKind) {
        match kind {
            AstKind::IdentifierName(it) => self.out.token(&it.name),
            AstKind::PrivateIdentifier(it) => self.out.token(&it.name),
            AstKind::LabelIdentifier(it) => self.out.token(&it.name),
            AstKind::JSXIdentifier(it) => self.out.token(&it.name),
            AstKind::StringLiteral(it) => self.out.token(&it.value),
            AstKind::BigIntLiteral(it) => self.out.token(&it.value),
            AstKind::NumericLiteral(it) => self.out.wide_tag(it.value.to_bits()),
            AstKind::BooleanLiteral(it) => self.flags(&[it.value]),
            AstKind::RegExpLiteral(it) => {
                self.out.token(&it.regex.pattern.text);
                self.choice(it.regex.flags.bits());
            }
            AstKind::TemplateElement(it) => self.out.token(&it.value.raw.replace("\r\n", "\n")),
            AstKind::UnaryExpression(it) => self.choice(it.operator as u8),
            AstKind::BinaryExpression(it) => self.choice(it.operator as u8),
            AstKind::UpdateExpression(it) => {
                self.choice(it.operator as u8);
                self.flags(&[it.prefix]);
            }
            AstKind::YieldExpression(it) => self.flags(&[it.delegate]),
            AstKind::ImportExpression(it) => self.choice(it.phase.map_or(0, |it| 1 + it as u8)),
            AstKind::ForStatement(it) => {
                self.flags(&[it.init.is_some(), it.test.is_some(), it.update.is_some()]);
            }
            AstKind::ArrayAssignmentTarget(it) => {
                it.elements.iter().for_each(|it| self.flags(&[it.is_some()]));
            }
            AstKind::TSNamedTupleMember(it) => self.flags(&[it.optional]),
            _ => {}
        }
    }
}
