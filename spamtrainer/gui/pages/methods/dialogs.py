"""A method's options, and how methods are tested."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from spamtrainer.errors import Problem
from spamtrainer.evaluation.plan import Plan, Training
from spamtrainer.gui.widgets.banner import Banner
from spamtrainer.gui.widgets.dialogs import Dialog, Role
from spamtrainer.gui.widgets.plain import label, tooltip
from spamtrainer.methods.registry import Recipe, method_class
from spamtrainer.options import Option, Value

_Editor = QCheckBox | QComboBox | QLineEdit


class OptionsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        recipe: Recipe,
        use: Callable[[Recipe], object],
        add: Callable[[Recipe], object],
    ) -> None:
        super().__init__(parent, f"Options of {recipe.name}")
        self._name = recipe.name
        method = method_class(recipe.name)
        self.editors = {option.name: _editor(option) for option in method.options}
        self.problem = Banner(warning=True, closable=False)
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        for line, option in enumerate(method.options):
            caption = label(option.name, wrap=False)
            caption.setBuddy(self.editors[option.name])
            for place, widget in enumerate(
                (caption, self.editors[option.name], label(option.help, muted=True))
            ):
                grid.addWidget(widget, line, place)
        grid.setColumnMinimumWidth(2, 56 * self.fontMetrics().horizontalAdvance("n"))
        grid.setColumnStretch(2, 1)
        self.add_button("Restore defaults", lambda: self._show(Recipe.of(self._name)), Role.ResetRole)
        self.add_button("Use these options", lambda: self._finish(use))
        harmless = self.add_button("Add to the comparison", lambda: self._finish(add), Role.ActionRole)
        self.lay_out(label(method.summary), grid, self.problem, None, self.buttons)
        harmless.setDefault(True)
        self._show(recipe)

    def _show(self, recipe: Recipe) -> None:
        for name, value in recipe.settings:
            match self.editors[name]:
                case QCheckBox() as box:
                    box.setChecked(bool(value))
                case QComboBox() as choices:
                    choices.setCurrentText(str(value))
                case QLineEdit() as line:
                    line.setText(str(value))

    def _finish(self, action: Callable[[Recipe], object]) -> None:
        try:
            recipe = Recipe.of(self._name, {name: _value(editor) for name, editor in self.editors.items()})
        except Problem as problem:
            self.problem.say(str(problem))
        else:
            self.accept()
            action(recipe)


def _editor(option: Option) -> _Editor:
    editor: _Editor
    if isinstance(option.default, bool):
        editor = QCheckBox()
    elif option.choices:
        editor = QComboBox()
        editor.addItems(option.choices)
    else:
        editor = QLineEdit()
    editor.setAccessibleName(option.name)
    editor.setAccessibleDescription(option.help)
    editor.setToolTip(tooltip(f"Give {option.valid}. The default is {str(option.default).lower()}."))
    editor.setFixedWidth(16 * editor.fontMetrics().horizontalAdvance("n"))
    return editor


def _value(editor: _Editor) -> Value:
    if isinstance(editor, QCheckBox):
        return editor.isChecked()
    return editor.currentText() if isinstance(editor, QComboBox) else editor.text()


class PlanDialog(Dialog):
    def __init__(self, parent: QWidget, plan: Plan, chosen: Callable[[Plan], object]) -> None:
        super().__init__(parent, "Test settings")
        self._plan = plan
        self.kind = QComboBox()
        self.kind.addItems(["In order of arrival", "Random cross-validation"])
        self.initial, self.step = _number(0, plan.initial), _number(1, plan.step)
        self.limit, self.folds = _number(0, plan.limit or 0), _number(2, plan.folds or 10)
        self.limit.setSpecialValueText("All")
        self.seed = _number(0, plan.seed)
        self.training = QComboBox()
        self.training.addItems(["Every message", "Only mistakes and unsures"])
        self.training.setCurrentIndex(list(Training).index(plan.training))
        self.balance = QCheckBox("As much good mail as spam, one of each in turn")
        self.balance.setChecked(plan.balance)
        form = QFormLayout()
        for caption, field in (
            ("Order", self.kind),
            ("First learn (T)", self.initial),
            ("Test, then learn, at a time (t)", self.step),
            ("Folds", self.folds),
            ("Test in all (N)", self.limit),
            ("Learn from", self.training),
            ("Seed for random choices", self.seed),
        ):
            form.addRow(caption, field)
            field.setAccessibleName(caption)
        self.kind.setCurrentIndex(bool(plan.folds))
        self.kind.currentIndexChanged.connect(self._enable)
        okay = self.add_button("OK", self.accept)
        self.accepted.connect(lambda: chosen(self.plan()))
        about = label(
            "Each method starts knowing nothing, and is scored only on mail that it has not yet learnt."
        )
        self.lay_out(about, form, self.balance, self.buttons)
        okay.setDefault(True)
        self._enable()

    def _enable(self) -> None:
        random = self.kind.currentIndex() == 1
        self.folds.setEnabled(random)
        self.initial.setEnabled(not random)
        self.step.setEnabled(not random)

    def plan(self) -> Plan:
        random = self.folds.isEnabled()
        return replace(
            self._plan,
            initial=0 if random else self.initial.value(),
            step=1 if random else self.step.value(),
            folds=self.folds.value() if random else None,
            limit=self.limit.value() or None,
            balance=self.balance.isChecked(),
            training=list(Training)[self.training.currentIndex()],
            seed=self.seed.value(),
        )


def _number(least: int, value: int) -> QSpinBox:
    return QSpinBox(minimum=least, maximum=10_000_000, value=value)
