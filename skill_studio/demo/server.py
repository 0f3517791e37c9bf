"""The demo's MCP server, a shop's order desk. Run it with `python -m skill_studio.demo.server`."""

from mcp.extensions.skills.server import SkillDefinition, Skills
from mcp.server import MCPServer

ORDER_LOOKUP = SkillDefinition(
    name="order-lookup",
    description=(
        "Finds an order by its number or the customer's email, "
        "and explains its payment and delivery status. "
        "Use when asked where an order is, or why it has not shipped."
    ),
    frontmatter={"argument-hint": "[order number or email]"},
    instructions="""
        # Look up an order

        Find the order for: $ARGUMENTS

        1. Search by order number first. For an email, take the newest order and mention any \
others.
        2. Read its status against [the list of statuses](references/statuses.md).
        3. Answer with the status, the date of the last change and the tracking number, if there \
is one.

        Never repeat a full address or card number.
    """,
    files={
        "references/statuses.md": (
            "| Status | Means |\n|---|---|\n"
            "| pending | The payment has not cleared |\n"
            "| picking | The warehouse has it |\n"
            "| shipped | The carrier has it |\n"
            "| held | It waits for a fraud check or for stock |\n"
        )
    },
)
REFUND_POLICY = SkillDefinition(
    name="refund-policy",
    description=(
        "Decides whether an order can be refunded, and for how much. "
        "Use when a customer asks for a refund, a return or an exchange (退款, 退货, 换货)."
    ),
    instructions="""
        # Refund policy

        | Case | Refund |
        |---|---|
        | Unused, within 30 days of delivery | The price, without shipping |
        | Damaged or wrong item, within 90 days | The price and shipping; no return needed |
        | Gift cards and made-to-order items | None, unless faulty |

        Refund to the original payment method. Above 500 euros, ask a team lead first.
    """,
)

server = MCPServer("orders", extensions=[Skills(ORDER_LOOKUP, REFUND_POLICY)])


@server.prompt(name="delay-apology")
def delay_apology(order: str, days: str) -> str:
    """Drafts a note to a customer whose order is late."""
    return (
        f"Write a short apology for order {order}, which is {days} days late. "
        "Give the new delivery date, and offer to refund the shipping."
    )


if __name__ == "__main__":
    server.run()
