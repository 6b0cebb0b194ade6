from skillhub.chat import projects
from skillhub.library import agents


def ids(user):
    agent = agents.create_agent(agents.compose("Helper", "Help.", "", None, []), actor=user)
    return {"agent_id": agent.pk, "project_id": projects.create_project("Trip", actor=user).pk}
