from skillhub.tools import actions as tools


def skill(body="Be brief.", *, name="Tone", description="Sets the house style.", tools="", more=""):
    listed = f"allowed-tools: {tools}\n" if tools else ""
    return f"---\nname: {name}\ndescription: {description}\n{listed}{more}---\n{body}\n"


MAILING = skill(tools="outlook_send_mail")


def add_tool(user, name="track", url="https://api.example.com/parcels", **more):
    return tools.create_tool(tools.Definition(name, url, **more), actor=user)


def told(user):
    return [each.text for each in user.notifications.order_by("pk")]
