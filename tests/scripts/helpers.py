def logged(session):
    return [message.text for message in session.scripts.console]


def text_of(session, name):
    return session.document.get_element_by_id(name).text_content


def paths(session):
    return [request.url.removeprefix("http://site.test") for request in session.requests]
