# Generates the interface package -DNAME from the field lists beside this file. See generate.py.
cmake_minimum_required(VERSION 3.21)
project(${NAME} C CXX)

find_package(ament_cmake REQUIRED)
find_package(rosidl_core_generators REQUIRED)
foreach(dependency ${DEPENDENCIES})
  find_package(${dependency} REQUIRED)
endforeach()

# The wheels' targets name the Python and NumPy headers of the machine that built them.
get_directory_property(targets IMPORTED_TARGETS)
list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
set_target_properties(${targets} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

file(GLOB_RECURSE lists RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.msg *.srv *.action)
rosidl_generate_interfaces(${NAME} ${lists} DEPENDENCIES ${DEPENDENCIES})
ament_package()
